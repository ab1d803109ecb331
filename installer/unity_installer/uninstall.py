"""`unity uninstall`: remove what Unity wrote, and put back what it displaced."""

import os
from dataclasses import replace
from pathlib import Path

from unity_core import git, projects
from unity_core.errors import UnityError
from unity_core.project import CONFIG, MACHINE, RECORD
from unity_installer import enrolment, traces, user_hooks
from unity_installer.apply.backups import History, Run
from unity_installer.apply.changes import Change, Kind, check_writable
from unity_installer.blobs import Blob, same_text
from unity_installer.plan import ignoring, settings, wiring
from unity_installer.plan.merged_files import settings_change
from unity_installer.plan.outcomes import Plan, Treatment
from unity_installer.record import LOCAL_SETTINGS, SETTINGS, MachineState, Record, load_machine, load_record
from unity_installer.target import Target
from unity_workflow.ledger.store import Store


def uninstall(target: Target, *, dry_run: bool = False, purge: bool = False, local: bool = False) -> Plan:
    """With `local`, what git tracks stays."""
    history, outside = History(target), user_hooks.preview(target, None)
    if dry_run:
        plan = _plan(target, traces.find(target, purge=purge), purge, local)
        plan.extend(outside)
    else:
        former_id = projects.user_hooks_id(target.project)
        with history.turn() as interrupted:
            finished = any(run.command == "uninstall" for run in interrupted)
            plan = Plan() if finished and not purge else _perform(history, purge, local)
        plan.extend(enrolment.follow(target, former_id))
        enrolment.follow_ledger(target, plan)
    if purge:
        plan.extend(traces.purge_outside(history, dry_run=dry_run))
    return plan


def _perform(history: History, purge: bool, local: bool) -> Plan:
    target = history.target
    leftovers = traces.find(target, purge=purge)
    plan = _plan(target, leftovers, purge, local)
    check_writable(target, plan.changes)
    traces.remove(history, leftovers)  # First, while git still ignores them.
    history.perform(Run("uninstall", plan.changes))
    return plan


def shown_by_git(target: Target) -> list[str]:
    """The files in `.claude/` that git neither tracks nor ignores."""
    listed = git.run(str(target.root), "ls-files", "-z", "--others", "--exclude-standard", "--", ".claude/*")
    return (listed or "").split("\0")[:-1]


def is_committed(target: Target) -> bool:
    """Whether a plain uninstall would delete the team's files."""
    return target.tracks(RECORD)


def _is_as_committed(target: Target, path: str) -> bool:
    folder = str(target.root)
    return (
        bool(git.run(folder, "ls-files", "--", path)) and git.run(folder, "diff", "HEAD", "--quiet", "--", path) == ""
    )


def _plan(target: Target, leftovers: list[str], purge: bool, local: bool) -> Plan:
    record, machine = load_record(target.claude), load_machine(target.claude)
    plan = Plan()
    # Unwire first: a session must never be pointed at a file that is gone.
    _unwire(target, plan, LOCAL_SETTINGS, machine.settings, machine)
    left_traces = purge and History(target).folder.exists()
    if not record and not plan.changes and not left_traces:
        raise UnityError(f"Unity is not installed in {target.root}.")
    # On a branch that is older than Unity, the team's files are in git too.
    keeps_teams = (local and is_committed(target)) or bool(target.project.laws_branch)
    if record and not keeps_teams:
        _remove_framework(target, plan, record, machine)
        _remove_unused_ledger(target, plan)
    for name in (projects.USER_HOOKS_ID, MACHINE) if keeps_teams else (projects.USER_HOOKS_ID, RECORD, MACHINE):
        path = f".claude/{name}"
        plan.add(Change(path, target.read(path), None, Kind.RECORD))

    traces.tell(plan, leftovers)
    if keeps_teams:
        return plan  # With the rules that hide the private files.

    remaining = ignoring.remaining_after(target, plan.changes) - set(leftovers)
    for change in ignoring.plan_release(target, record, remaining, only_private=True):
        if local and change.path == ignoring.ROOT_FILE and _is_as_committed(target, change.path):
            continue
        original, after = _original(machine, change.path), change.after
        if after and after.data.rstrip(b"\r\n") == (original.data if original else b"").rstrip(b"\r\n"):
            change = replace(change, after=_with_bytes_of(original, after))
        if change.path != ignoring.ROOT_FILE and change.after and change.after != original:
            plan.add(change, Treatment.KEPT, "it goes on hiding your private files from git")
        else:
            plan.add(change)
    return plan


def _remove_framework(target: Target, plan: Plan, record: Record, machine: MachineState) -> None:
    shared = record.template.shared
    if not target.is_off_limits(SETTINGS, shared=shared):
        _unwire(target, plan, SETTINGS, record.settings, machine)
    for name, written in record.files.items():
        path = f".claude/{name}"
        if target.is_off_limits(name, shared=shared) or target.obstacle(name):
            continue
        present = target.read(path)
        if name == CONFIG:
            own = settings.entries(settings.parse(written, path))
            rest, _ = settings.merge(settings.parse(present, path), own, {})
            plan.add(settings_change(path, present, rest) if rest else Change(path, present, None))
        elif present and not same_text(present, written):
            plan.tell(path, Treatment.KEPT, "you edited it")
        elif name in machine.displaced and (mine := target.read(machine.displaced[name])):
            plan.add(Change(path, present, mine), Treatment.RESTORED, "your own version")
            plan.changes.append(Change(machine.displaced[name], mine, None))
        else:
            plan.add(Change(path, present, None))


def _remove_unused_ledger(target: Target, plan: Plan) -> None:
    """The first task makes all four files. Only one that holds nothing but its heading is Unity's."""
    ledger = Store(target.project)
    for kind, absolute in ledger.paths.items():
        if os.path.islink(absolute) or not os.path.isfile(absolute):
            continue
        path = Path(absolute).relative_to(target.root).as_posix()
        if git.run(str(target.root), "--literal-pathspecs", "ls-files", "--", path):
            continue
        present = target.read(path)
        if same_text(present, Blob(ledger.starter(kind).encode())):
            plan.add(Change(path, present, None), detail="nothing was written in it")
        else:
            plan.tell(path, Treatment.KEPT, "your tasks")


def _unwire(target: Target, plan: Plan, name: str, recorded: settings.Settings, machine: MachineState) -> None:
    path = f".claude/{name}"
    before = target.read(path)
    file = wiring.MergedSettings.of(settings.parse(before, path), recorded)
    rest, _ = settings.merge(file.settings, file.owned, {})
    change = settings_change(path, before, rest)
    original = _original(machine, path)
    untouched_since = settings.entries(rest) == settings.entries(settings.parse(original, path))
    if before and change.needed and untouched_since and (original or not (target.root / path).is_symlink()):
        change = replace(change, after=_with_bytes_of(original, before))
    plan.add(change)


def _with_bytes_of(original: Blob | None, present: Blob) -> Blob | None:
    """The file as it was before Unity, if there was one, but with the mode that it has now."""
    return replace(present, data=original.data) if original else None


def _original(machine: MachineState, path: str) -> Blob | None:
    stored = machine.originals.get(path)
    return Blob.from_json(stored) if stored else None
