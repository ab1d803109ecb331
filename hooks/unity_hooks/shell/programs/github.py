"""GitHub's command line, where it does to a branch what `git push` could."""

from __future__ import annotations

from unity_hooks.shell.arguments import Arguments
from unity_hooks.shell.effects import BranchLoss

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.shell.call import Call


def gh(call: Call) -> None:
    arguments = Arguments(call.args, "-X -f -F -H --method --field --raw-field --header")
    command, subject, *_ = [*arguments.operands, "", ""]
    branch = subject.partition("/git/refs/heads/")[2]
    if (command, subject) == ("repo", "delete") and not arguments.has("-h", "--help"):
        call.record(BranchLoss(call.cwd, "*", "delete"))
    elif command == "api" and branch and (arguments.value("-X", "--method") or "").upper() == "DELETE":
        call.record(BranchLoss(call.cwd, branch, "delete"))
    elif command == "api" and branch and "force=true" in call.args:
        call.record(BranchLoss(call.cwd, branch, "force-push"))
