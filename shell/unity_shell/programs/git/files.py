"""Git's commands that replace or remove the files of a checkout."""

from unity_shell import paths
from unity_shell.arguments import Arguments
from unity_shell.effects import FileChange, GitFileChange, RefChange
from unity_shell.limits import MAX_CHARACTERS
from unity_shell.programs.git.command import TRACKED, Git
from unity_shell.programs.git.line import GitLine

_IGNORE_FILES = ("/.gitignore", "/.git/info/exclude")


def _drop_tracked(git: Git, revision: str) -> None:
    repository = git.repository
    git.discard(TRACKED, [], revision)
    while repository.added:
        work = repository.added.pop()
        git.discard(work.kinds, work.pathspecs)
    if repository.stash_popped and not (repository.saved or repository.stashed):
        git.discard({"stashes"}, [])


def reset(git: Git) -> None:
    arguments, revision = git.arguments, git.arguments.operand(0)
    if revision and arguments.has("--hard", "--merge", "--keep"):
        git.update_tree(revision)
        if revision != "HEAD" and (branch := git.branch()):
            git.record(RefChange(f"refs/heads/{branch}"))
    if arguments.has("--hard"):
        _drop_tracked(git, revision)
    elif arguments.has("--merge"):
        git.discard({"staged"}, [])


def read_tree(git: Git) -> None:
    if git.arguments.has("-u") and git.arguments.has("--reset"):
        _drop_tracked(git, git.arguments.operand(0))


def checkout_index(git: Git) -> None:
    if git.arguments.has("--force") and not git.arguments.has("--prefix"):
        git.discard({"unstaged"}, git.arguments.operands or ["."])


def checkout(git: Git) -> None:
    arguments, names = git.arguments, git.names()
    created, forced = arguments.value("-b", "-B", "--orphan"), arguments.has("--force")
    if arguments.has("--patch"):
        return git.call.may_change_anything()
    if arguments.before_dashes is not None:
        split = arguments.before_dashes
    elif arguments.operands and (created or not _names_files(git, names[0]) or _is_revision(git, names[0])):
        split = 1
    else:
        split = 0
    revision, files = names[0] if split else "", names[split:]
    if files:
        git.discard(TRACKED if revision else {"unstaged"}, files, revision)
        return None
    if forced:
        _drop_tracked(git, revision)
    return _switch(git, revision, created, resets=arguments.has("-B"))


def _names_files(git: Git, name: str) -> bool:
    return "*" in name or name.startswith(":") or git.disk.exists(git.path(name))


def _is_revision(git: Git, name: str) -> bool:
    """A branch wins over a file of the same name."""
    could_be = not name.startswith((".", "/", ":", "-")) and "*" not in name and len(git.arguments.operands) == 1
    return could_be and bool(git.ask("rev-parse", "-q", "--verify", f"{name}^0"))


def switch(git: Git) -> None:
    arguments, revision = git.arguments, git.arguments.operand(0)
    if arguments.has("--force", "--discard-changes"):
        _drop_tracked(git, revision)
    created = arguments.value("--create", "--force-create", "--orphan")
    _switch(git, revision, created, resets=arguments.has("--force-create"))


def _switch(git: Git, revision: str, created: str | None, *, resets: bool) -> None:
    if resets:
        git.record(RefChange(f"refs/heads/{created}"))
    if revision:
        git.update_tree(revision)
    if created:
        git.switch_to(created)
    elif git.arguments.has("--detach"):
        git.switch_to("")
    elif revision and revision not in ("HEAD", "@"):
        git.switch_to(revision.partition("/")[2] if git.arguments.has("--track") else revision)


def restore(git: Git) -> None:
    arguments, names = git.arguments, git.names()
    staged = arguments.has("--staged")
    if arguments.has("--patch"):
        git.call.may_change_anything()
    elif names and (arguments.has("--worktree") or not staged):
        git.discard(TRACKED if staged else {"unstaged"}, names, arguments.value("--source") or "")


def clean(git: Git) -> None:
    arguments = git.arguments
    if arguments.has("--interactive"):
        return git.call.may_change_anything()
    if not (arguments.has("--force") or "clean.requireforce" in git.settings()):
        return None
    if arguments.has("-X"):
        kinds = {"ignored"}
    elif arguments.has("-x") or _ignores_less(git):
        kinds = {"untracked", "ignored"}
    else:
        kinds = {"untracked"}
    effect = git.discard(kinds, arguments.operands or ["."])
    effect.saved += git.repository.added
    effect.into_folders = arguments.has("-d") or bool(arguments.operands)
    effect.into_repositories = len(arguments.values("--force")) > 1
    effect.spared = [] if arguments.has("-X") else arguments.values("--exclude")
    return None


def _ignores_less(git: Git) -> bool:
    """Whether the command has taken away a file that says what git ignores."""
    git.call.trace.budget.spend(len(git.call.trace.effects) // 16)
    return any(
        change.kind != "append" and change.path.endswith(_IGNORE_FILES) and git.disk.is_real_file(change.path)
        for change in git.call.trace.known_writes()
    )


def _change(git: Git, change: FileChange) -> None:
    change.call = git.call
    git.record(GitFileChange(change))


def remove(git: Git) -> None:
    if git.arguments.has("--cached"):
        return
    names = git.names()
    if git.arguments.has("--force"):
        git.discard(TRACKED, names)
    for name in names:
        if not name.startswith(":"):
            _change(git, FileChange("delete", git.path(name), recursive=git.arguments.has("-r")))


def move(git: Git) -> None:
    *sources, target = git.arguments.operands or [""]
    for source in map(git.path, sources):
        destination = git.disk.new_name(source, target, git.folder)
        if git.disk.is_folder(destination) and destination.lower() != source.lower():
            destination = paths.join(destination, paths.name_of(source))
        arrival, departure = FileChange("overwrite", destination), FileChange("move", source, recursive=True)
        arrival.source, departure.destination = source, destination
        git.disk.moved_to(destination)
        _change(git, arrival)
        _change(git, departure)


def apply(git: Git) -> None:
    arguments = git.arguments
    if arguments.has("--check", "--cached", "--stat", "--numstat"):
        return
    git.call.may_change_anything()
    if not arguments.has("--reverse", "--directory", "--include", "--exclude"):
        from unity_shell.programs import patches

        for name in arguments.operands or ["-"]:
            diff = git.call.read(name if name == "-" else git.path(name), MAX_CHARACTERS)
            folder = git.checkout if git.checkout and "diff --git " in diff else git.folder
            patches.apply(git.call, diff, folder, arguments.value("-p") or "1")
    earlier = git.call.trace.calls[-2:-1]
    if arguments.has("--reverse") and not arguments.operands and earlier and earlier[0].name == "git":
        line = GitLine(earlier[0])
        if line.subcommand == "diff":
            git.discard({"unstaged"}, [name for name in Arguments(line.args).operands if _names_files(git, name)])


def show(git: Git) -> None:
    """`git show HEAD:file > file` is a checkout."""
    path = git.path(paths.join(git.checkout or ".", "".join(git.line.args[-1:]).partition(":")[2]))
    if any(isinstance(effect, FileChange) and effect.path == path for effect in git.call.trace.effects[-2:]):
        git.discard({"unstaged"}, [path])
