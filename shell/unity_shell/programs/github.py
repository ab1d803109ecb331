"""The command lines of GitHub and GitLab, where they do what git could."""

from unity_shell.arguments import Arguments
from unity_shell.effects import BranchLoss, PullRequest
from unity_shell.marks import UNKNOWN
from unity_shell.process import Process

_READING = ("view", "list", "ls", "status", "checks", "diff")
_TEXTS = {"gh": "-b --body -t --title --subject", "glab": "-t --title -d --description -m --message"}


def forge(call: Process) -> None:
    texts = _TEXTS[call.name]
    arguments = Arguments(call.args, f"{texts} -X -f -F -H -R --method --field --raw-field --header --body-file --repo")
    command, subject = arguments.operand(0), arguments.operand(1)
    branch = subject.partition("/git/refs/heads/")[2]
    if arguments.has("-h", "--help"):
        return
    if subject in ("checkout", "co", "develop") or command == "co":
        call.may_change_anything()
        _in_git(call, ["switch", UNKNOWN])
    elif subject in ("download", "clone", "sync"):
        call.may_change_anything()
    elif command in ("pr", "mr") and subject not in _READING:
        from_files = [call.read(path) for path in arguments.values("-F", "--body-file")]
        call.record(PullRequest(subject, "\n".join([*arguments.values(*texts.split()), *from_files])))
    elif (command, subject) == ("repo", "delete"):
        _lose(call, "*", "delete")
    elif command == "api" and branch and (arguments.value("-X", "--method") or "").upper() == "DELETE":
        _lose(call, branch, "delete")
    elif command == "api" and branch and "force=true" in call.args:
        _lose(call, branch, "force-push")


def _in_git(call: Process, args: list[str]) -> None:
    call.run(["git", *args])
    call.output.add(UNKNOWN)


def _lose(call: Process, branch: str, action: str) -> None:
    loss = BranchLoss(branch, action)
    loss.folder = call.cwd
    call.record(loss)
