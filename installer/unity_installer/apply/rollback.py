"""`unity rollback`: undo the last run, and keep whatever the user changed since."""

import json
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from unity_core import files, projects
from unity_core.errors import UnityError
from unity_core.project import CONFIG, RECORD
from unity_installer import enrolment, traces
from unity_installer.apply import wipe
from unity_installer.apply.backups import History, Run, load_run
from unity_installer.apply.changes import Kind, is_mine, rebase
from unity_installer.blobs import Blob, read_blob
from unity_installer.plan import gitignore, ignoring
from unity_installer.plan.framework import plan_install
from unity_installer.plan.merged_files import strict_config
from unity_installer.plan.outcomes import Plan, Treatment
from unity_installer.record import load_machine, load_record
from unity_installer.target import Target, open_target

# In a run's folder once the files of the wipe before it are back.
RESTORED_MARK = "restored"
CONFIG_FILE = f".claude/{CONFIG}"


@dataclass
class Undone:
    target: Target
    summary: str
    plan: Plan = field(default_factory=Plan)
    notes: list[str] = field(default_factory=list)


def rollback(named: str | None, may_remove_unity: Callable[[Target], bool] = lambda _: True) -> Undone:
    target = open_target(named)
    former_id = projects.user_hooks_id(target.project)
    was_wired = (target.root / wipe.MACHINE_FILE).exists()
    undone = _undo_last_run(target, may_remove_unity)
    undone.plan.extend(enrolment.follow(target, former_id))
    enrolment.follow_ledger(target, undone.plan, first=not was_wired)
    if was_wired:
        enrolment.follow_memory(target, undone.plan)
    return undone


def _undo_last_run(target: Target, may_remove_unity: Callable[[Target], bool]) -> Undone:
    history = History(target)
    with history.turn() as interrupted:
        if any(run.undoes for run in interrupted):
            return Undone(target, "Finished an interrupted rollback")
        if not (finished := history.finished()):
            raise UnityError(
                f"There is no run to undo in {target.root}.",
                fix=f"The backups of a project that has moved are in {history.folder.parent}.",
            )
        run = load_run(finished[-1])
        if wipe.lost_files(history):
            undone = _after_wipe(history, run)
            undone.notes.append(f"Bring the framework up to date with:  {_install_on_its_ref(target)}")
            return undone
        if run.after_wipe and len(finished) > 1 and not (run.folder / RESTORED_MARK).exists():
            undone = _after_wipe(history, load_run(finished[-2]))
            undone.notes.append(f"Run it again to undo the {run.command} as well.")
            files.write_atomic(str(run.folder / RESTORED_MARK), b"")
            return undone

        _refuse_if_git_moved_on(target, run)
        wiring = run.change_to(wipe.MACHINE_FILE)
        removes_unity = wiring is not None and wiring.before is None
        if removes_unity and not may_remove_unity(target):
            raise UnityError("Unity stays installed.", fix="To bring back what a command destroyed, run:  unity undo")
        # The index and the client's settings follow the project's. Step back to the choices that the run saw,
        # so that a later choice is not mistaken for an edit, and apply that choice again afterwards.
        own_change = run.change_to(CONFIG_FILE)
        then = own_change.after if own_change else read_blob(run.staged / CONFIG_FILE)
        now = target.read(CONFIG_FILE)
        if then != now:
            strict_config(now)
            _follow_config(history, then)
        plan = _plan_reversal(target, run)
        if removes_unity:
            traces.remove(history, traces.find_state(target))
            _keep_new_files_hidden(target, run, plan)
        history.perform(Run("rollback", plan.changes, undoable=False, undoes=run.folder.name, tracks=run.untracks))
        if then != now:
            _follow_config(history, target.read(CONFIG_FILE))
    return Undone(target, f"Undid the last {run.command}", plan)


def _after_wipe(history: History, run: Run) -> Undone:
    target = history.target
    plan = wipe.restore(target, run)
    backstop, *_ = ignoring.plan_release(target, load_record(target.claude), ignoring.remaining_after(target, []))
    # A backup from before the first install has no ignore rules of Unity's in it.
    if not target.project.installed or not (backstop.before and gitignore.block_of(backstop.before.data)):
        history.perform(Run("rollback", [backstop], undoable=False))
    return Undone(target, "Brought back what was lost when .claude/ was wiped", plan)


def _install_on_its_ref(target: Target) -> str:
    record = load_record(target.claude)
    ref = record.template.ref if record and not record.template.shared else None
    return "unity install" if ref in (None, "main", "HEAD") else shlex.join(["unity", "install", str(ref)])


def _refuse_if_git_moved_on(target: Target, run: Run) -> None:
    """A team's record changes with a pull or another branch, and the run's files then no longer fit."""
    record, change = load_record(target.claude), run.change_to(f".claude/{RECORD}")
    if not change or not load_machine(target.claude).shared:
        return
    commits = record.template.commits if record else None
    if commits not in (_commits(change.before), _commits(change.after)):
        raise UnityError(
            f"This checkout no longer holds the template of the last {run.command}.",
            fix="Switch back to the branch where it ran, or undo the team's commit with git.",
        )


def _commits(record: Blob | None) -> list[str] | None:
    if not record:
        return None
    stored = json.loads(record.data)
    return [layer["commit"] for layer in (stored, *stored.get("overlays", ()))]


def _follow_config(history: History, config: Blob | None) -> None:
    if record := load_record(history.target.claude):
        plan = plan_install(history.target, record.template, config=strict_config(config))
        history.perform(Run("rollback", plan.changes, undoable=False))


def _plan_reversal(target: Target, run: Run) -> Plan:
    plan = Plan()
    shared = load_machine(target.claude).shared or load_machine(run.staged / ".claude").shared
    leaving: set[Path] = set()
    for change in (each.reversed() for each in reversed(run.changes)):
        is_inside = change.path.startswith(".claude/")
        if is_inside and target.is_off_limits(change.path, shared=shared) and change.path not in run.consented:
            plan.tell(change.path, Treatment.SKIPPED, "git tracks it")
            continue
        is_framework = change.kind is Kind.TEXT and is_inside
        if is_framework and (obstacle := target.obstacle(change.path.removeprefix(".claude/"), leaving)):
            raise UnityError(f"{change.path} cannot be put back: {obstacle}.", fix="Move it aside, then try again.")
        steps = rebase(target, change)
        leaving |= {target.root / step.path for step in steps if not step.after}
        if len(steps) == 2:
            plan.changes.append(steps[0])
            plan.add(steps[1], Treatment.CONFLICT, f"yours is now {steps[0].path}")
        elif not steps:
            if target.read(change.path) != change.after:
                plan.tell(change.path, Treatment.KEPT, "you changed it since")
        elif steps[0].after != change.after:
            plan.add(steps[0], Treatment.MERGED, "your changes since are kept")
        elif is_mine(change.path) and not change.after:
            plan.changes.append(steps[0])
        else:
            plan.add(steps[0], Treatment.RESTORED if change.after else None)
    return plan


def _keep_new_files_hidden(target: Target, run: Run, plan: Plan) -> None:
    """Undoing the first install takes the ignore rules away, but sessions may have left private files since."""
    remaining = ignoring.remaining_after(target, plan.changes)
    if all((run.staged / path).exists() or path == ignoring.INNER_FILE for path in remaining):
        return
    backstop = ignoring.plan_release(target, load_record(target.claude), remaining, only_private=True)[0]
    if backstop.after and backstop.after.data:
        plan.changes = [change for change in plan.changes if change.path != backstop.path]
        plan.outcomes = [outcome for outcome in plan.outcomes if outcome.path != backstop.path]
        plan.add(backstop, Treatment.KEPT, "it goes on hiding your private files from git")
