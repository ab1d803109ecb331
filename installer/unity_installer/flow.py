"""`unity install` and `unity update`."""

import contextlib
import itertools
import os
from collections.abc import Collection
from dataclasses import dataclass, field

from unity_core.errors import UnityError
from unity_core.parts import WORKFLOW
from unity_core.project import CONFIG, MACHINE, USER_FILE
from unity_installer import advice, enrolment, index, user_hooks
from unity_installer.apply import wipe
from unity_installer.apply.backups import History, Run
from unity_installer.apply.changes import is_mine
from unity_installer.original import migration as original
from unity_installer.original.migration import Migration
from unity_installer.plan import wiring
from unity_installer.plan.framework import plan_install
from unity_installer.plan.outcomes import Plan, Treatment
from unity_installer.record import Template, load_machine, load_record
from unity_installer.request import InstallRequest, Result
from unity_installer.source import choosing
from unity_installer.source.choosing import Chosen
from unity_installer.source.location import keep_login
from unity_installer.source.template import Supplier
from unity_installer.target import Target, open_target
from unity_installer.tool import launchers
from unity_workflow import memory

__all__ = ["InstallRequest", "install"]

# The personal files that users most want to hear are safe.
HAND_WRITTEN = (".env", USER_FILE, "user-context/", CONFIG)


@dataclass
class Work:
    plan: Plan
    migration: Migration = field(default_factory=Migration)  # What of the plan is that.
    untracked: list[str] = field(default_factory=list)  # Files that leave git's index.


def install(request: InstallRequest, supplier: Supplier | None = None) -> Result:
    supplier = supplier or Supplier(request.progress, may_write=not request.dry_run)
    target, notes = open_target(request.target), []
    if index.widen_sparse_checkout(target, dry_run=request.dry_run):
        target = Target(target.root)
        notes.append("Added .claude/ to this sparse checkout.")
    target.project.require_team_files()
    record = load_record(target.claude)
    known = record.template if record else None
    wiped = None if known else wipe.lost_template(History(target))
    chosen = choosing.choose(request, target, known, load_machine(target.claude), supplier, wiped)
    _require_hooks(chosen.template, request.hook_names)

    result = Result(target, chosen.template, known, notes=notes + chosen.notes)
    result.new_here = not (target.claude / MACHINE).exists()
    personal = [name for name in HAND_WRITTEN if (target.claude / name).exists()]
    outside = user_hooks.preview_installed(target, chosen.template)
    if request.dry_run:
        work = _plan(request, target, chosen, known)
        work.plan.extend(outside)
        if History(target).interrupted:
            result.notes.append("An earlier run was interrupted, and would be finished first.")
    else:
        work = _carry_out(request, chosen, result)
    result.plan, result.migrates = work.plan, bool(work.migration.plan.changes)
    changed = {change.path for change in work.plan.changes}
    result.personal = [name for name in personal if f".claude/{name}" not in changed]
    advice.advise(request, chosen, result)
    return result


def _carry_out(request: InstallRequest, chosen: Chosen, result: Result) -> Work:
    target, history = result.target, History(result.target)
    work = None if history.interrupted else _plan(request, target, chosen, result.previous)
    with contextlib.suppress(OSError):
        launchers.isolate()
    if work is None or work.plan.changes:
        with history.turn() as finished:
            result.notes += [f"Finished an interrupted {run.command}." for run in finished]
            if work is None or finished or _is_stale(target, work.plan):
                work = _plan(request, Target(target.root), chosen, result.previous)
            _perform(history, request.command, work, result)
            for run in finished:
                _tell_conflicts(run, work.plan)
    if work.untracked:
        result.target = Target(target.root)
    work.plan.extend(enrolment.follow(target))
    if work.plan.changes or request.command == "install":
        had_workflow = result.previous is not None and WORKFLOW in result.previous.parts
        enrolment.follow_ledger(target, work.plan, first=result.new_here or not had_workflow)
    for source in chosen.logins:
        keep_login(source)
    if result.previous:
        enrolment.follow_memory(target, work.plan)
    if WORKFLOW in chosen.template.parts:
        _seed_memory(result)
    return work


def _plan(request: InstallRequest, target: Target, chosen: Chosen, known: Template | None) -> Work:
    template, source = chosen.template, chosen.source
    # A source that only the team's record names has not been chosen on this machine.
    is_teams = source and known and known.shared and source.name == known.source
    chosen_source = source.name if source and source.chosen and not is_teams else None

    def plan_for(project: Target) -> Plan:
        return plan_install(project, template, chosen_source=chosen_source, machine_only=chosen.joining)

    migration = original.plan_migration(target, load_record(target.claude), again=request.migrate)
    if migration.tracked and not request.migrate:
        if template.shared and migration.found_framework and not (known and known.shared):
            raise UnityError(
                "git tracks the original template here, and sharing Unity would replace some of its files.",
                fix=f"Retire it in the same run:  {original.COMMAND} --shared",
            )
        migration = Migration()
    if not migration.plan.changes:
        return Work(plan_for(target))
    untracked = migration.leaving_index(target, shared=template.shared) if request.migrate else []
    migrated = target.assuming({change.path: change.after for change in migration.plan.changes}, untracked)
    return Work(original.combine(migration.plan, plan_for(migrated)), migration, untracked)


def _is_stale(target: Target, plan: Plan) -> bool:
    """Another run may have had its turn since the plan was made."""
    return any(target.read_unless_folder(change.path) != change.before for change in plan.changes)


def _require_hooks(wanted: Template, available: Collection[str]) -> None:
    if missing := wiring.hooks_needed(wanted) - set(available):
        raise UnityError(
            f"This template needs hooks that this tool lacks: {', '.join(sorted(missing))}.",
            fix=f"Renew the tool, then run this command again:  {advice.upgrade_command(wanted)}",
        )


def _perform(history: History, command: str, work: Work, result: Result) -> None:
    if not work.plan.changes:
        return
    target, migration = history.target, work.migration
    run = Run(command, work.plan.changes, consented=migration.tracked, untracks=index.entries(target, work.untracked))
    backup = original.keep_backup(target, migration) if migration.found_framework else None
    missing = wipe.perform_keeping_backup(history, run)
    if backup:
        result.notes.append(advice.on_migration(target, migration, backup, work.untracked))
    if missing:
        result.notes.append(
            f".claude/ was wiped since the last run. A backup holds files that are now missing, such as {missing[0]}; "
            "`unity rollback` brings them back."
        )


def _tell_conflicts(interrupted: Run, plan: Plan) -> None:
    """The run that set these files aside never got to say so."""
    for beside, change in itertools.pairwise(interrupted.changes):
        if is_mine(beside.path) and beside.after and beside.path.startswith(change.path):
            plan.tell(change.path, Treatment.CONFLICT, f"yours is now {beside.path}")


def _seed_memory(result: Result) -> None:
    project = result.target.project
    try:
        # After a migration the memory is not empty, but it has lost the notes that these replace.
        migrated = os.path.exists(project.path(original.DONE))
        if migrated and not enrolment.is_seeded(result.target):
            result.seeded = [name for name, state in memory.sync(project).items() if state == memory.MISSING]
        else:
            result.seeded = memory.seed(project)
    except (OSError, UnityError) as error:
        result.warnings.append(f"Memory was not seeded ({error}). Try again with:  unity memory sync")
