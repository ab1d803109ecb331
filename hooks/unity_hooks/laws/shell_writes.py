"""The LAWs about the files that a shell command would create, change or remove."""

from __future__ import annotations

import os

from unity_core.ledger import is_ledger_name
from unity_hooks.laws import new_paths, reads
from unity_hooks.shell.marks import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.laws.rulings import Rulings
    from unity_hooks.shell.call import Call
    from unity_hooks.shell.effects import FileChange

LEAVING = ("delete", "move")
MAX_CHANGES = 200
MAX_GIT_FLOW_CHECKS = 10  # Each may start git.


def check(rulings: Rulings, calls: list[Call], creators: list[Call], writes: list[FileChange]) -> None:
    changes = [(path, change) for change in writes if rulings.inside(path := os.path.normpath(change.path))]
    leaving = frozenset(path for path, change in changes if change.kind in LEAVING)
    if ledger_changes := [(path, change) for path, change in changes if _in_ledger(rulings.inside(path) or "")]:
        from unity_hooks.laws import ledger_shell

        ledger_shell.check(rulings, ledger_changes)

    if rulings.in_force("git-flow"):
        _check_branch(rulings, calls, changes)

    written, moves, moved_to = [], [], {change.destination for _, change in changes}
    for path, change in changes[:MAX_CHANGES]:
        if change.kind == "move" and change.destination:
            new_paths.check_rename(rulings, path, destination := os.path.normpath(change.destination))
            if rulings.inside(destination):
                new_paths.check_case(rulings, destination, leaving)
                moves.append((path, destination))
        elif change.path in moved_to:
            continue
        elif change.kind not in LEAVING and not os.path.lexists(path):
            new_paths.check(rulings, path, leaving)
            written.append(path)
        elif change.kind == "overwrite":
            written.append(path)
        elif change.kind == "edit" and len(changes) == 1:
            reads.check(rulings, path, in_shell=True)

    created = [path for call in creators for path in _created_by(call) if is_known(path) and rulings.inside(path)]
    for path in created:
        new_paths.check_case(rulings, path, leaving)
    new_paths.check_twins(rulings, [path for path in (*written, *created) if path not in leaving])
    if not rulings.refused and rulings.in_force(reads.LAW):
        for path in written:
            reads.exempt(rulings.event, path)
        for source, destination in moves:
            reads.follow_move(rulings.event, source, destination)


def _check_branch(rulings: Rulings, calls: list[Call], changes: list[tuple[str, FileChange]]) -> None:
    from unity_hooks.laws import git_flow, kinds

    # After a switch of branch, the branch that a file is written on is not the one on disk now.
    for path, change in () if any(map(git_flow.may_switch, calls)) else changes[:MAX_GIT_FLOW_CHECKS]:
        # Tidying up and saving a program's output are not work on the branch.
        is_work = change.kind not in LEAVING and (kinds.is_code(path) or kinds.is_prose(change.path))
        git_flow.check_write(rulings, path, only_if_tracked=not is_work)


def _created_by(call: Call) -> list[str]:
    """What the guard does not list as a change: folders, and files that are only touched."""
    names = call.args[-1:] if call.name == "cp" else call.args[:MAX_CHANGES]
    return [os.path.normpath(call.resolve(name)) for name in names if name[:1] != "-"]


def _in_ledger(name: str) -> bool:
    return name.lower() == "docs" or is_ledger_name(name)
