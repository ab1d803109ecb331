"""`unity install` and `unity update`."""

from __future__ import annotations

import contextlib
import itertools
import shlex
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from unity_core import git, memory
from unity_core.client import program
from unity_core.config import load_config
from unity_core.errors import UnityError
from unity_core.project import CONFIG
from unity_installer import advice, enrolment, user_hooks
from unity_installer.apply import wipe
from unity_installer.apply.backups import History, Run
from unity_installer.apply.changes import is_mine
from unity_installer.doctor import in_force
from unity_installer.plan import wiring
from unity_installer.plan.framework import plan_install
from unity_installer.plan.outcomes import Action, Plan
from unity_installer.record import LOCAL_SETTINGS, MACHINE, Template, load_machine, load_record
from unity_installer.source import template
from unity_installer.source.location import Source, choose_source, keep_login
from unity_installer.source.remote import Reporter
from unity_installer.target import Target, open_target
from unity_installer.tool import environment, launchers

# The personal files that users most want to hear are safe.
HAND_WRITTEN = (".env", "user.json", "user-context/", CONFIG)


@dataclass(frozen=True)
class InstallRequest:
    command: str
    hook_names: Collection[str]  # What this tool's `unity-hook` can run.
    progress: Reporter
    ref: str | None = None
    target: str | None = None
    source: str | None = None
    shared: bool | None = None
    dry_run: bool = False
    clone: str | None = None  # The bootstrap's: take the template from here, as if it came from the source.


@dataclass
class Result:
    target: Target
    template: Template
    previous: Template | None
    plan: Plan = field(default_factory=Plan)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    personal: list[str] = field(default_factory=list)
    seeded: list[str] = field(default_factory=list)
    new_here: bool = False  # This machine was not wired before.


def install(request: InstallRequest) -> Result:
    target = open_target(request.target)
    history = History(target)
    record, machine = load_record(target.claude), load_machine(target.claude)
    known = record.template if record else None
    shared = request.shared if request.shared is not None else known.shared if known else machine.shared
    notes: list[str] = []

    joining = bool(known and known.shared and shared and request.command == "install")
    joining = joining and (bool(request.clone) or not (request.ref or request.source))
    if known and joining:
        source, wanted = None, known
        notes.append("The team's recorded template is used as it is. `unity update` moves the team on.")
    else:
        source = choose_source(request.source, (known.source if known and known.shared else None) or machine.source)
        wanted = _obtain(request, source, shared, known, notes)
    _require_hooks(wanted, request.hook_names)

    def plan() -> Plan:
        # A source that only the team's record names has not been chosen on this machine.
        chosen = source and source.chosen and not (known and known.shared and source.name == known.source)
        return plan_install(
            Target(target.root),
            wanted,
            chosen_source=source.name if source and chosen else None,
            machine_only=joining,
        )

    result = Result(target, wanted, known, notes=notes, new_here=not (target.claude / MACHINE).exists())
    result.personal = [name for name in HAND_WRITTEN if (target.claude / name).exists()]
    if request.dry_run or not history.interrupted:
        result.plan = plan()
    outside = user_hooks.preview(target, wanted if wiring.needs_user_hooks(target) else None)
    if request.dry_run:
        result.plan.extend(outside)
        if history.interrupted:
            notes.append("An earlier run was interrupted, and would be finished first.")
    else:
        with contextlib.suppress(OSError):
            launchers.isolate()
        if result.plan.changes or history.interrupted:
            with history.turn() as finished:
                notes += [f"Finished an interrupted {run.command}." for run in finished]
                result.plan = plan()  # Again: another run may have had its turn meanwhile.
                _perform(history, Run(request.command, result.plan.changes), notes)
                for run in finished:
                    _tell_conflicts(run, result.plan)
        result.plan.extend(enrolment.follow(target))
        if source and source.chosen:
            keep_login(source)
        _seed_memory(result)
    # A team's recorded commit may be older than the tool; only the source can say that there is something newer.
    if source and template.has_newer_hooks(wanted):
        result.warnings.append(f"The source has newer hooks than this tool. Get them with:  {_upgrade_command(wanted)}")
    _advise(result, request)
    result.warnings += in_force.warnings(target)
    return result


def _obtain(
    request: InstallRequest, source: Source | None, shared: bool, known: Template | None, notes: list[str]
) -> Template:
    if request.clone:
        cloned = template.from_source(Source(request.clone), request.ref, shared, known, request.progress)
        return replace(cloned, source=source.name if source else request.clone, ref=git.branch(request.clone) or "HEAD")
    if source and (source.chosen or not source.gone):
        return template.from_source(source, request.ref, shared, known, request.progress)
    reason = f"The remembered source, {source.name}, is gone" if source else "No source is set"
    if request.ref:
        raise UnityError(
            f"{reason}, and the bundled template has no branch {request.ref!r}.",
            fix="Name a source with --source or UNITY_REPO_URL. A target folder must start with ./ or /.",
        )
    notes.append(f"{reason}, so the template bundled with this tool is used.")
    return template.bundled(shared, known)


def _require_hooks(wanted: Template, available: Collection[str]) -> None:
    if missing := wiring.hooks_needed(wanted) - set(available):
        raise UnityError(
            f"This template needs hooks that this tool lacks: {', '.join(sorted(missing))}.",
            fix=f"Renew the tool, then run this command again:  {_upgrade_command(wanted)}",
        )


def _upgrade_command(wanted: Template) -> str:
    remembered = environment.load_tool().get("source")
    words = ["unity", "upgrade", *([wanted.ref] if wanted.ref not in (None, "main", "HEAD") else [])]
    if wanted.source and not (remembered and Source(remembered).name == wanted.source):
        words += ["--source", wanted.source]
    return shlex.join(map(str, words))


def _perform(history: History, run: Run, notes: list[str]) -> None:
    if run.changes and (missing := wipe.perform_keeping_backup(history, run)):
        notes.append(
            f".claude/ was wiped since the last run. A backup holds files that are now missing, such as {missing[0]}; "
            "`unity rollback` brings them back."
        )


def _tell_conflicts(interrupted: Run, plan: Plan) -> None:
    """The run that set these files aside never got to say so."""
    for beside, change in itertools.pairwise(interrupted.changes):
        if is_mine(beside.path) and beside.after and beside.path.startswith(change.path):
            plan.tell(change.path, Action.CONFLICT, f"yours is now {beside.path}")


def _seed_memory(result: Result) -> None:
    try:
        result.seeded = memory.seed(result.target.project)
    except (OSError, UnityError) as error:
        result.warnings.append(f"Memory was not seeded ({error}). Try again with:  unity memory sync")


def _advise(result: Result, request: InstallRequest) -> None:
    target, now, before = result.target, result.template, result.previous
    if before and before.source != now.source and (before.source or not before.shared):
        old, new = (source or "the bundled template" for source in (before.source, now.source))
        result.notes.append(f"The source changed from {old} to {new}.")
    if before and before.ref and now.ref and before.ref != now.ref:
        result.notes.append(f"The ref changed from {before.ref} to {now.ref}.")
    if not result.plan.changes and request.command != "install":
        return
    if target.checkout != target.root:
        result.notes.append(
            "This is not the root of a git repository, so hooks hold only for sessions started in this folder."
        )
    privacy = load_config(target.project).get("privacy")
    if LOCAL_SETTINGS in target.tracked and not request.dry_run:
        result.notes += advice.on_tracked_local_settings(target, now, privacy)
    if result.new_here and wiring.PRIVACY in now.files and privacy and advice.can_write_settings(target, now):
        result.notes.append(
            "Privacy is on: no telemetry, error reports, surveys, /feedback or attribution in commits.\n"
            "  Side effects: no auto-update and no Remote Control in this project.\n"
            "  Switch it off with:  unity config set privacy false"
        )
    if problem := program.too_old(program.version()):
        result.warnings.append(f"{problem} Renew it with:  claude update")
