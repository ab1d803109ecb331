"""Unity's hooks in the user's own settings, for projects whose local settings cannot carry them everywhere.

The entries follow from a list of the projects that need them, so they are not journalled: any run puts them right.
"""

import os
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from unity_core import files, projects
from unity_core.claude.settings import user_path
from unity_core.errors import UnityError
from unity_core.project import Project
from unity_core.system import folders
from unity_installer import locking, project_id
from unity_installer.apply.changes import Change, Kind, check_writable, write
from unity_installer.blobs import OWNER_ONLY, Blob, read_blob
from unity_installer.plan import locating, settings, wiring
from unity_installer.plan.outcomes import Plan
from unity_installer.plan.settings import Entries, Settings
from unity_installer.record import Template, load_record, load_versioned
from unity_installer.target import Target


class Member(NamedTuple):
    id: str
    settings: Settings  # The handlers that its template asks for.


Members = dict[str, Member]  # By the project's root.


def preview(target: Target, template: Template | None) -> Plan:
    """What `follow` will do once the project needs the hooks of this template, or none. Raises if it could not."""
    own_id = projects.user_hooks_id(target.project)
    if not (own_id or template):
        return Plan()
    plan = _plan(_with_project(_load(), target, own_id or "new", template, own_id))
    check_writable(target, plan.changes)
    return plan


def follow(target: Target, former_id: str = "") -> Plan:
    """Bring the entries in line with the project as it is now. `former_id` is the one that it had before the run."""
    own_id = projects.user_hooks_id(target.project)
    if not own_id and not os.path.exists(projects.user_hooks_file()):
        return Plan()
    record = load_record(target.claude) if own_id else None

    def members() -> Members:
        return _with_project(_load(), target, own_id, record.template if record else None, former_id or own_id)

    try:
        if record and project_id.is_linked(target.project, own_id) and not _plan(members()).changes:
            return Plan()
        with _lock():
            wanted = members()
            if record:
                project_id.link(target.project, own_id)
            return _apply(wanted)
    except (UnityError, OSError) as error:
        if not (own_id or former_id):
            return Plan()  # It was only tidying up after other projects.
        problem = error.problem if isinstance(error, UnityError) else error
        raise UnityError(
            f"Unity's hooks in {user_path()} could not be brought up to date: {problem}",
            state="The project's own files are done.",
            fix="Remove the cause, then run:  unity update",
        ) from None


def preview_installed(target: Target, template: Template) -> Plan:
    return preview(target, template if wiring.needs_user_hooks(target) else None)


def forget(roots: list[str] | None = None) -> Plan:
    """Stop serving these projects, or all."""
    with _lock():
        kept = {root: member for root, member in _load().items() if roots is not None and root not in roots}
        return _apply(kept)


def tidy() -> Plan:
    """Take the entries out if every project that needed them was deleted."""
    return forget([]) if missing_roots() else Plan()


def missing_roots() -> list[str]:
    """These keep the entries alive, since they may only have been moved."""
    listed = files.read_state(projects.user_hooks_file()).get("projects", ())
    return [root for root in listed if not os.path.isdir(root)]


def _lock() -> AbstractContextManager[None]:
    return locking.held(Path(folders.state("locks", "user-hooks.lock")))


def _load() -> Members:
    listed = load_versioned(
        Path(projects.user_hooks_file()),
        lambda stored: {root: Member(**member) for root, member in stored["projects"].items()},
        remedy="Delete it, then run:  unity update --all",
    )
    return listed or {}


def _with_project(members: Members, target: Target, own_id: str, template: Template | None, former_id: str) -> Members:
    def still_needs_them(root: str, member: Member) -> bool:
        if os.path.isdir(root):
            return projects.user_hooks_id(Project(root)) == member.id
        # Or else it is this very project, before a move.
        return member.id != former_id or project_id.is_anothers(target.project, member.id)

    own_root = str(target.root)
    others = {root: member for root, member in members.items() if root != own_root and still_needs_them(root, member)}
    if template is None:
        return others
    return others | {own_root: Member(own_id, settings.from_entries(wiring.user_handlers(template)))}


def _plan(members: Members) -> Plan:
    plan, listed = Plan(), _load()
    if not members and not listed:
        return plan
    detail = "Unity's hooks, which act only in projects that need them there" if members else "Unity's hooks are out"
    # A move to another disk looks like a deletion, so such a project is served for as long as any other is.
    if members and all(not os.path.isdir(root) and project_id.was_deleted(members[root].id) for root in members):
        detail = f"Unity's hooks are out, since {' and '.join(members)} is gone. In a copy of it, run `unity update`"
        members = {}
    stored = {"format": 1, "projects": {root: members[root]._asdict() for root in sorted(members)}}
    path = projects.user_hooks_file()
    before = read_blob(Path(path))
    after = replace(before or Blob(b"", OWNER_ONLY), data=files.dump_json(stored)) if members else None
    # The list last: it is the base of the next merge, and without it no run would look at the settings.
    plan.add(_settings_change(_handlers(listed), _handlers(members)), detail=detail)
    plan.add(Change(path, before, after, Kind.RECORD))
    return plan


def _handlers(members: Members) -> Entries:
    merged: Entries = {}
    for root in sorted(members):
        merged |= settings.entries(members[root].settings)
    return locating.by_path(merged)


def _settings_change(base: Entries, wanted: Entries) -> Change:
    path = user_path()
    before = read_blob(Path(path))
    try:
        present = settings.parse(before, path)
    except UnityError:
        if base == wanted:
            return Change(path, before, before, Kind.SETTINGS)  # `doctor` and the run's warnings name the damage.
        raise
    unlisted = {key: value for key, value in settings.entries(present).items() if wiring.is_user_handler(value)}
    merged, _ = settings.merge(present, unlisted | base, wanted)
    if merged == present:
        after = before
    elif merged or os.path.islink(path):
        after = replace(before or Blob(b"", OWNER_ONLY), data=files.dump_json(merged))
    else:
        after = None
    return Change(path, before, after, Kind.SETTINGS)


def _apply(members: Members) -> Plan:
    former, plan = _load(), _plan(members)
    for change in plan.changes:
        write(Target(Path(change.path).parent), change)
    for gone in {member.id for member in former.values()} - {member.id for member in _load().values()}:
        project_id.unlink(gone)
    return plan
