"""The LAWs about the files that a shell command would create, change or remove."""

from __future__ import annotations

import os

from unity_core.ledger import is_ledger_name
from unity_hooks.guard.marks import is_known
from unity_hooks.laws import new_paths, reads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.guard.calls import Call, Change
    from unity_hooks.laws.rulings import Rulings

LEAVING = ("delete", "move")
SWITCHES = {"switch", "checkout", "flow"}
MAX_CHANGES = 200
MAX_GIT_FLOW_CHECKS = 10  # Each may start git.


def check(rulings: Rulings, calls: list[Call], creators: list[Call], writes: list[Change]) -> None:
    changes = [(path, change) for change in writes if rulings.inside(path := os.path.normpath(change.path))]
    leaving = frozenset(path for path, change in changes if change.kind in LEAVING)
    if ledger_changes := [(path, change) for path, change in changes if _in_ledger(rulings.inside(path) or "")]:
        from unity_hooks.laws import ledger_shell

        ledger_shell.check(rulings, ledger_changes)

    # After a switch of branch, the branch that a file is written on is not the one on disk now.
    if rulings.in_force("git-flow") and all(SWITCHES.isdisjoint(call.args) for call in calls):
        from unity_hooks.laws import git_flow

        for path, _ in changes[:MAX_GIT_FLOW_CHECKS]:
            git_flow.check_write(rulings, path)

    written, moved_to = [], {change.destination for _, change in changes}
    for path, change in changes[:MAX_CHANGES]:
        if change.kind == "move" and change.destination:
            new_paths.check_rename(rulings, path, destination := os.path.normpath(change.destination))
            if rulings.inside(destination):
                new_paths.check_case(rulings, destination, leaving)
        elif change.path in moved_to:
            continue
        elif change.kind not in LEAVING and not os.path.lexists(path):
            new_paths.check(rulings, path, leaving)
            written.append(path)
        elif change.kind == "overwrite":
            written.append(path)
        elif change.kind == "edit" and len(changes) == 1:
            reads.check(rulings, path, in_shell=True)

    for call in creators:
        for path in [os.path.normpath(call.resolve(arg)) for arg in call.args[:MAX_CHANGES] if arg[:1] != "-"]:
            if is_known(path) and rulings.inside(path):
                new_paths.check_case(rulings, path, leaving)
    if not rulings.refused and rulings.in_force(reads.LAW):
        for path in written:
            reads.exempt(rulings.event, path)


def _in_ledger(name: str) -> bool:
    return name.lower() == "docs" or is_ledger_name(name)
