"""`unity projects` and `unity update --all`: every project that this user has installed into."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from unity_core import projects
from unity_core.errors import UnityError
from unity_core.project import MACHINE
from unity_installer import advice, flow, user_hooks
from unity_installer.apply import wipe
from unity_installer.apply.backups import History
from unity_installer.apply.changes import Kind
from unity_installer.plan.framework import plan_install
from unity_installer.plan.outcomes import Plan
from unity_installer.record import Template, load_machine, load_record
from unity_installer.request import InstallRequest, Result
from unity_installer.source import choosing, overlays
from unity_installer.source.template import Supplier, bundled_commit
from unity_installer.target import Target

MISSING = "The folder is gone.\n  Run `unity update` where it is now, or:  unity projects --forget-missing"
WIPED = ".claude/ was wiped.\n  Bring it back with:  unity rollback"
NOT_CHECKED_OUT = (
    "Unity's record is missing, as on a branch from before the install.\n  Switch back, or:  unity install"
)


@dataclass
class Listed:
    root: Path
    template: Template | None = None
    behind: bool | None = None  # None if that is not known.
    problems: list[str] = field(default_factory=list)


@dataclass
class Updated:
    root: Path
    result: Result | None = None
    failure: str = ""
    skipped: str = ""


def survey(supplier: Supplier | None) -> Iterator[Listed]:
    """With no supplier, no source is asked."""
    for target, absence in _projects():
        listed = Listed(target.root)
        try:
            if absence:
                listed.problems.append(absence)
            elif record := load_record(target.claude):
                listed.template = record.template
                listed.problems += _problems(target, record.template)
                if supplier:
                    listed.behind = _is_behind(target, record.template, supplier)
        except (UnityError, OSError) as error:
            listed.problems.append(str(error))
        yield listed


def update(request: InstallRequest) -> Iterator[Updated]:
    supplier = Supplier(request.progress, may_write=not request.dry_run)
    for target, absence in _projects():
        if absence:
            yield Updated(target.root, skipped=absence)
            continue
        try:
            yield Updated(
                target.root, flow.install(replace(request, target=str(target.root), own_source=True), supplier)
            )
        except (UnityError, OSError) as error:
            yield Updated(target.root, failure=str(error))
    if not request.dry_run:
        for outcome in user_hooks.tidy().outcomes:
            request.progress(f"{outcome.path}: {outcome.detail}.")


def forget_missing() -> tuple[list[str], Plan]:
    """Gives their roots, and what that did to the user's settings. Their backups stay."""
    missing = sorted(
        {root for root in projects.known_roots() if not Path(root).is_dir()} | {*user_hooks.missing_roots()}
    )
    for root in missing:
        History(Target(Path(root))).list_project(False)
    return missing, user_hooks.forget(missing)


def _projects() -> Iterator[tuple[Target, str]]:
    """Each with the reason why Unity is not in it now, if it is not. One that was uninstalled is left out."""
    for target in (Target(Path(root)) for root in projects.known_roots()):
        try:
            if target.project.installed:
                yield target, ""
            elif not target.root.is_dir():
                yield target, MISSING
            elif (target.claude / MACHINE).exists():
                yield target, NOT_CHECKED_OUT
            elif wipe.was_wiped(History(target)):
                yield target, WIPED
        except (UnityError, OSError) as error:
            yield target, str(error)


def _problems(target: Target, template: Template) -> Iterator[str]:
    if History(target).interrupted:
        yield "A run of Unity was interrupted.\n  Finish it with:  unity update"
    changes = plan_install(target, template).changes
    changes += user_hooks.preview_installed(target, template).changes
    if paths := [change.path for change in changes if change.kind is not Kind.RECORD]:
        yield f"{paths[0]} is missing or out of step.\n  Fix it with:  unity update"
    yield from advice.not_in_force(target)


def _is_behind(target: Target, template: Template, supplier: Supplier) -> bool:
    machine = load_machine(target.claude)
    source = choosing.own_source(template, machine)
    latest = [supplier.resolve(source, template.ref).commit if source else bundled_commit()]
    for choice in overlays.choose(target.root, template.overlays, machine, template.shared, (), ()):
        latest.append(overlays.obtain(choice, supplier).commit)
    return latest != template.commits
