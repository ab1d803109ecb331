"""GitHub's command line, where it does to a branch what `git push` could."""

from __future__ import annotations

from unity_hooks.shell.arguments import Arguments
from unity_hooks.shell.effects import BranchLoss

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.shell.process import Process


def gh(call: Process) -> None:
    arguments = Arguments(call.args, "-X -f -F -H --method --field --raw-field --header")
    command, subject, *_ = [*arguments.operands, "", ""]
    branch = subject.partition("/git/refs/heads/")[2]
    if (command, subject) == ("repo", "delete") and not arguments.has("-h", "--help"):
        _record(call, BranchLoss("*", "delete"))
    elif command == "api" and branch and (arguments.value("-X", "--method") or "").upper() == "DELETE":
        _record(call, BranchLoss(branch, "delete"))
    elif command == "api" and branch and "force=true" in call.args:
        _record(call, BranchLoss(branch, "force-push"))


def _record(call: Process, loss: BranchLoss) -> None:
    loss.folder = call.cwd
    call.record(loss)
