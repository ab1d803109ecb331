"""What the git commands that paths and branch names come from would print."""

from unity_core import git
from unity_shell.arguments import Arguments
from unity_shell.marks import SOME, is_known
from unity_shell.process import Process
from unity_shell.programs.git import READ_ONLY
from unity_shell.programs.git.line import GitLine
from unity_shell.programs.printing import lines

# Only these reach the git that is asked, so a question can never be made to write or run anything.
_LISTING_OPTIONS = {
    "ls-files": "-o -m -d -c -i -oi --others --modified --deleted --cached --ignored --exclude-standard --directory",
    "status": "-s --short --porcelain -uno -uall --untracked-files",
    "diff": "--cached --staged --diff-filter --relative",
}
MAX_LISTED = 1_000


def output(call: Process) -> str | None:
    line = GitLine(call)
    folder, subcommand, args = line.folder, line.subcommand, line.args
    arguments = Arguments(args)
    checkout = folder and not call.remote and git.checkout_root(call.resolve(folder))
    if not (folder and checkout):
        return None
    if subcommand == "rev-parse" and arguments.has("--show-toplevel"):
        return lines([checkout])
    if subcommand == "rev-parse" and arguments.has("--git-dir", "--absolute-git-dir", "--git-common-dir"):
        return lines([git.git_dir(git.main_checkout(checkout) if arguments.has("--git-common-dir") else checkout)])
    if arguments.has("--show-current") or subcommand == "symbolic-ref" or args == ["--abbrev-ref", "HEAD"]:
        if "origin" in " ".join(args):
            return None
        repository = call.trace.repositories.get(checkout)
        return lines([(repository and repository.branch) or git.branch(checkout) or "HEAD"])
    if subcommand == "branch" and not arguments.has("-r", "-a", "-v", "-vv"):
        # Which are merged is not worked out, but a filter further on shows whether a protected one gets through.
        patterns = arguments.operands if arguments.has("--list") else []
        bare = ["--format=%(refname:short)"] if arguments.has("--format") else []
        return _answer(call, folder, "branch", "--list", "--no-color", *bare, "--", *patterns)
    if subcommand in ("rev-parse", "describe", "rev-list", "merge-base") and not arguments.has("--show-cdup"):
        return lines([SOME])
    options = [arg for arg in args if arg.partition("=")[0] in _LISTING_OPTIONS.get(subcommand, "").split()]
    if subcommand == "ls-files":
        return _files(
            _answer(call, folder, subcommand, *options, "--", *arguments.operands), whole=args in ([], ["-z"])
        )
    if subcommand == "status" and arguments.has("-s", "--short", "--porcelain"):
        return _answer(call, folder, subcommand, *options, "--", *arguments.operands)
    if subcommand == "diff" and arguments.has("--name-only"):
        split = len(arguments.operands) if arguments.before_dashes is None else arguments.before_dashes
        revisions, pathspecs = arguments.operands[:split], arguments.operands[split:]
        # With the index left alone, --name-only would also list files of which only the time has changed.
        counting = ("--numstat", "--no-renames", "--no-ext-diff", "--no-textconv")
        counts = _answer(call, folder, subcommand, *counting, *options, *revisions, "--", *pathspecs)
        return _files(lines(row.rpartition("\t")[2] for row in (SOME if counts is None else counts).splitlines()))
    return None


def _answer(call: Process, folder: str, *args: str) -> str | None:
    seconds = call.trace.budget.seconds_left()
    return git.run(folder, *READ_ONLY, *args, timeout=seconds) if all(map(is_known, args)) else None


def _files(listed: str | None, *, whole: bool = False) -> str | None:
    """A long list is cut down to its top folders: all of each, or some of it."""
    names = (listed or "").splitlines()
    if whole or len(names) > MAX_LISTED:
        names = [name.partition("/")[0] + (f"/{SOME}" if "/" in name and not whole else "") for name in names]
    return None if listed is None else lines(dict.fromkeys(names))
