"""What the git commands that paths and branch names come from would print."""

from __future__ import annotations

from unity_core import git
from unity_hooks.guard import paths
from unity_hooks.guard.arguments import Arguments
from unity_hooks.guard.call import Call
from unity_hooks.guard.marks import SOME
from unity_hooks.guard.programs.git import split_git
from unity_hooks.guard.programs.printing import lines

# Only these reach the git that is asked, so a question can never be made to write or run anything.
_LISTING_OPTIONS = "-o -m -d -c -i --others --modified --deleted --cached --ignored --exclude-standard --directory"


def output(call: Call) -> str | None:
    folder, subcommand, args = split_git(call)
    arguments = Arguments(args)
    checkout = folder and git.checkout_root(call.resolve(folder))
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
    if subcommand == "branch" and not arguments.has("-r", "-a", "-v"):
        # Which are merged is not worked out, but a filter further on shows whether a protected one gets through.
        listed = git.run(checkout, "for-each-ref", "--format=%(refname:short)", "refs/heads") or ""
        names = [name for name in listed.split() if name != git.branch(checkout)]
        return lines([SOME] if arguments.has("--list") else names)
    if subcommand in ("rev-parse", "describe", "rev-list", "merge-base") and not arguments.has("--show-cdup"):
        return lines([SOME])
    if subcommand == "ls-files":
        options = [name for name, _ in arguments.options if name in _LISTING_OPTIONS.split()]
        return _files(call, folder, options, arguments.operands)
    if subcommand == "diff" and arguments.has("--name-only"):
        plain = len(arguments.options) == 1 and arguments.operands in ([], ["HEAD"])
        return _files(call, checkout, ["-m"], []) if plain else lines([SOME])
    return None


def _files(call: Call, folder: str, options: list[str], pathspecs: list[str]) -> str | None:
    listed = git.run(folder, "-c", "core.fsmonitor=false", "ls-files", "-z", *options, "--", *pathspecs)
    if listed is None:
        return None
    names = listed.split("\0")[:-1]
    if not options and not pathspecs:
        return lines(dict.fromkeys(name.partition("/")[0] for name in names))
    return lines(
        names if len(names) < 1000 else dict.fromkeys(paths.join(name.partition("/")[0], SOME) for name in names)
    )
