"""A dispatch's side of a merge, which may be on another machine: what it has to land, and that it has landed."""

import os
from typing import TypedDict

from unity_core import git
from unity_core.errors import UnityError
from unity_core.project import find_project
from unity_dispatch import checks, records, settle
from unity_dispatch.parts import Merged
from unity_dispatch.review import work


class Gate(TypedDict):
    """A check that a merged result must pass."""

    command: str
    folder: str  # Relative to the top of the checkout.


class Offer(TypedDict):
    name: str
    run_folder: str
    status: str
    checkout: str
    folder: str  # Where it worked, or its project if that is gone.
    main: str
    branch: str | None
    base: str
    head: str
    uncommitted: list[str]
    last_merged: Merged | None
    own_check: Gate | None
    project_check: Gate | None


def project_gate(folder: str, checkout: str) -> Gate | None:
    project = find_project(folder)
    if not (command := checks.settings(project).verify):
        return None
    top = project.work_root if records.is_inside(project.work_root, checkout) else checkout
    return Gate(command=command, folder=os.path.relpath(top, checkout))


def offer(name: str) -> Offer:
    [record] = settle.refresh([records.load(name)])
    if record.active:
        raise UnityError(f"{name} is still running.", fix=f"Wait for it with:  unity dispatch wait {name}")
    with work.changes(record) as found:
        head, branch, uncommitted = found.head, found.branch, found.uncommitted()
    if not record.worktree and record.work:  # Others work in its checkout too, and may have moved on.
        head, branch = work.commit_at(found.checkout, record.work["head"]), record.work["branch"]
        uncommitted = uncommitted if record.work["uncommitted"] else []
    if not head:
        raise UnityError(f"{name} has made no commit.")
    own_check = None
    if record.own_verify:
        top = record.worktree["path"] if record.worktree else found.checkout
        own_check = Gate(command=record.own_verify, folder=os.path.relpath(record.cwd, top))
    return Offer(
        name=name,
        run_folder=record.run_folder,
        status=record.status,
        checkout=found.checkout,
        folder=record.cwd if os.path.isdir(record.cwd) else record.project or found.checkout,
        main=git.main_checkout(found.checkout),
        branch=branch,
        base=found.base,
        head=head,
        uncommitted=uncommitted[:100],
        last_merged=record.merged or record.merged_before,
        own_check=own_check,
        project_check=project_gate(record.cwd if os.path.isdir(record.cwd) else found.checkout, found.checkout),
    )


def require_own_repository(offered: Offer, checkout: str) -> None:
    """Work on this machine can be merged only in its own repository, and not in its own worktree."""
    if offered["main"] != git.main_checkout(checkout):
        raise UnityError(f"{offered['name']} worked on {offered['main']}.", fix="Merge it from there.")
    if checkout == offered["checkout"] and checkout != offered["main"]:
        raise UnityError(f"This is the worktree of {offered['name']}.", fix=f"Merge from {offered['main']}")


def mark_merged(run_folder: str, merged: Merged, base: str) -> None:
    """The base is kept now, since it cannot be worked out once the user's branch has the work."""
    with records.editing(run_folder) as record:
        record.merged, record.base = merged, base
