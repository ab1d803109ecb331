"""Git's options as git reads them: a long one may be cut short, and a later `--no-` takes one back."""

from unity_shell.arguments import Arguments

_MESSAGE = "-m/--message= -F/--file="
_STRATEGY = "-s/--strategy= -X/--strategy-option="
_SEQUENCE = "--abort --quit --continue --skip"
_FROM_FILE = "--pathspec-from-file="
# The options that matter or that take a value, marked `=`. Each is known by its last spelling.
OPTIONS = {
    "add": f"-n/--dry-run -f/--force -A/--all -u/--update -p/--patch -N/--intent-to-add --chmod= {_FROM_FILE}",
    "commit": f"{_MESSAGE} -a/--all --amend --dry-run -i/--include --trailer= -C/--reuse-message= -c/--reedit-message="
    f" -t/--template= --author= --date= --fixup= --squash= --cleanup= {_FROM_FILE}",
    "cherry-pick": f"{_SEQUENCE} -n/--no-commit -m/--mainline= --strategy= -X/--strategy-option=",
    "revert": f"{_SEQUENCE} -n/--no-commit -m/--mainline= --strategy= -X/--strategy-option=",
    "merge": f"{_MESSAGE} {_STRATEGY} {_SEQUENCE} --cleanup= --into-name=",
    "pull": f"{_STRATEGY} --dry-run --depth= --upload-pack= -o/--server-option=",
    "rebase": f"{_STRATEGY} {_SEQUENCE} -x/--exec= --onto= --root",
    "stash": f"-m/--message= -S/--staged -u/--include-untracked -a/--all {_FROM_FILE}",
    "branch": "-d/--delete -D -f/--force -m/--move -M -c/--copy -C -r/--remotes -u/--set-upstream-to= --set-upstream",
    "tag": f"{_MESSAGE} -d/--delete -f/--force -l/--list -v/--verify -u/--local-user= --trailer= --cleanup=",
    "push": "-n/--dry-run -f/--force --force-with-lease -d/--delete --branches/--all --mirror --tags --prune"
    " -o/--push-option= --repo= --receive-pack= --exec=",
    "update-ref": "-m= -d",
    "reflog": "-n/--dry-run --all --expire= --expire-unreachable=",
    "gc": "--prune",
    "prune": "-n/--dry-run --expire=",
    "filter-repo": "--dry-run --analyze --version --refs=",
    "reset": f"--hard --merge --keep {_FROM_FILE}",
    "read-tree": "-n/--dry-run -u --reset",
    "checkout-index": "-f/--force --prefix=",
    "checkout": f"-b= -B= --orphan= --conflict= -f/--force -p/--patch -d/--detach -t/--track {_FROM_FILE}",
    "switch": "-c/--create= -C/--force-create= --orphan= --conflict= -f/--force --discard-changes -d/--detach"
    " -t/--track",
    "restore": f"-s/--source= -S/--staged -W/--worktree -p/--patch --conflict= {_FROM_FILE}",
    "clean": "-n/--dry-run -f/--force -i/--interactive -e/--exclude=",
    "rm": f"-n/--dry-run -f/--force --cached {_FROM_FILE}",
    "mv": "-n/--dry-run -f/--force",
    "apply": "-R/--reverse --check --cached --stat --numstat -p= --directory= --include= --exclude= --whitespace=",
    "worktree": "-b= -B= --reason= -f/--force -n/--dry-run",
    "difftool": "-x/--extcmd=",
    "submodule": "-f/--force",
    "clone": "-b/--branch= -o/--origin= -c/--config= -j/--jobs= --depth= --reference= --filter= --template=",
    "init": "-b/--initial-branch= --template= --object-format=",
}
OPTIONS["stage"] = OPTIONS["add"]


def parse(subcommand: str, args: list[str]) -> Arguments:
    known_as: dict[str, str] = {}
    valued = []
    for option in OPTIONS.get(subcommand, "").split():
        spellings = option.removesuffix("=").split("/")
        known_as |= dict.fromkeys(spellings, spellings[-1])
        if option.endswith("="):
            valued += spellings
    long_names = [name for name in known_as if name.startswith("--")]
    negations = {f"--no-{name[2:]}": known_as[name] for name in long_names}
    attached = "-S -u" if subcommand == "commit" else ""
    arguments = Arguments(args, " ".join(valued), attached=attached, shortened=" ".join([*long_names, *negations]))
    given, arguments.options = arguments.options, []
    for name, value in given:
        if name in negations:
            arguments.options = [option for option in arguments.options if option[0] != negations[name]]
        else:
            arguments.options.append((known_as.get(name, name), value))
    return arguments
