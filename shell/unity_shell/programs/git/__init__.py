"""Git: which function models each subcommand. The usual ones that only read load nothing more."""

from unity_shell import models
from unity_shell.arguments import Arguments
from unity_shell.process import Process
from unity_shell.programs.git import settings
from unity_shell.programs.git.line import GitLine

# For Unity's own questions to git, which must start no monitor and leave the index alone.
READ_ONLY = ("-c", "core.fsmonitor=false", "-c", "diff.autoRefreshIndex=false", "-c", "core.quotePath=false")
# These change no file in the checkout.
_HARMLESS = (
    "", "status", "diff", "log", "fetch", "remote", "config", "grep", "blame", "rev-parse", "ls-files", "ls-remote",
    "ls-tree", "describe", "archive", "shortlog", "cat-file", "rev-list", "merge-base", "for-each-ref", "check-ignore",
    "format-patch", "fsck", "notes", "show-ref", "symbolic-ref", "diff-tree", "count-objects", "help", "version",
    "cherry", "range-diff", "name-rev", "merge-tree", "diff-index", "diff-files", "hash-object", "write-tree", "var",
    "check-attr", "verify-commit", "whatchanged", "show-branch", "update-index", "commit-tree", "bundle",
)  # fmt: skip
_SUBCOMMANDS = models.by_name(
    {
        "commits.add": "add stage",
        "commits.commit": "commit",
        "commits.replay": "cherry-pick revert am",
        "commits.merge": "merge",
        "commits.pull": "pull",
        "commits.rebase": "rebase",
        "commits.stash": "stash",
        "refs.branch": "branch",
        "refs.tag": "tag",
        "refs.push": "push",
        "refs.update_ref": "update-ref",
        "refs.reflog": "reflog",
        "refs.collect": "gc prune",
        "refs.rewrite": "filter-branch filter-repo",
        "files.reset": "reset",
        "files.read_tree": "read-tree",
        "files.checkout_index": "checkout-index",
        "files.checkout": "checkout",
        "files.switch": "switch",
        "files.restore": "restore",
        "files.clean": "clean",
        "files.remove": "rm",
        "files.move": "mv",
        "files.apply": "apply",
        "files.show": "show",
        "checkouts.worktree": "worktree",
        "checkouts.submodule": "submodule",
        "checkouts.clone": "clone",
        "checkouts.init": "init",
        "checkouts.bisect": "bisect",
        "checkouts.difftool": "difftool",
        "checkouts.unmodelled": "lfs flow sparse-checkout mergetool subtree",
    }
)


def git(call: Process) -> None:
    line = GitLine(call)
    if line.subcommand in ("archive", "diff", "log", "show"):
        valued = "-o --output" if line.subcommand == "archive" else "--output"
        for path in Arguments(line.args, valued).values(*valued.split()):
            call.write(call.trace.disk.resolve(path, line.folder))
    if line.subcommand == "config":
        settings.remember(call, line.args)
    elif not (call.parent and call.parent.parent and call.parent.parent.name == "git"):
        settings.run_commands(call, line.options)
    if line.subcommand in _HARMLESS or line.options.has("--help", "--version"):
        return
    from unity_shell.programs.git.command import Git

    command = Git(call, line)
    if not command.arguments.has("--help", "-h", "--dry-run"):
        # Git never lets an alias hide its own commands.
        models.load(f"git.{_SUBCOMMANDS.get(line.subcommand, 'checkouts.alias')}")(command)


def by_other_name(call: Process) -> None:
    """hub, and a subcommand that is run as a program, such as git-filter-repo."""
    call.run(["git", *([] if call.name == "hub" else [call.name.removeprefix("git-")]), *call.args])
