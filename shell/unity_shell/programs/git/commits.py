"""Git's commands that stage, commit, stash or bring commits together."""

from unity_shell.effects import Commit, Merge, Stage, Work
from unity_shell.marks import UNKNOWN
from unity_shell.programs.git.command import TRACKED, Git


def add(git: Git) -> None:
    arguments, pathspecs = git.arguments, git.pathspecs(git.names())
    if not (pathspecs or arguments.has("--all", "--update", "--patch")):
        return
    untracked = not arguments.has("--update", "--patch")
    git.record(Stage(pathspecs, untracked=untracked, ignored=untracked and arguments.has("--force")))
    if not arguments.has("--patch", "--intent-to-add"):
        git.repository.added.append(Work(TRACKED | {"untracked"} if untracked else TRACKED, pathspecs))


def commit(git: Git) -> None:
    arguments, repository = git.arguments, git.repository
    pathspecs = git.pathspecs(git.names())
    effect = Commit("commit", git.message())
    effect.amends = arguments.has("--amend")
    effect.only_named = bool(pathspecs) and not arguments.has("--include")
    if pathspecs or arguments.has("--all"):
        git.record(Stage(pathspecs, untracked=False))
        repository.saved.append(Work(TRACKED, pathspecs))
    if not effect.only_named:
        repository.saved += [Work({"staged"}, []), *repository.added]
        repository.added = []
    git.record(effect)


def _steers(git: Git) -> bool:
    """Whether it goes on with, or gives up, something that is under way. Which files that changes is not known."""
    steers = git.arguments.has("--abort", "--quit", "--continue", "--skip")
    if steers:
        git.call.may_change_anything()
    return steers


def replay(git: Git) -> None:
    action = git.line.subcommand
    if action == "am":
        git.call.may_change_anything()
    elif not _steers(git):
        for revision in git.arguments.operands:
            last = revision.rpartition("..")[2]
            git.update_tree(f"{last}^" if action == "revert" else last)
    if not git.arguments.has("--abort", "--quit", "--no-commit"):
        git.record(Commit(action))


def merge(git: Git) -> None:
    if _steers(git):
        return
    revisions = git.arguments.operands or ["@{upstream}"]
    for revision in revisions:
        git.update_tree(revision)
    git.record(Merge(revisions, git.message()))


def pull(git: Git) -> None:
    remote, *branches = git.arguments.operands or [""]
    for branch in branches:
        git.update_tree(branch if remote == "." else f"{remote}/{branch.lstrip('+').partition(':')[0]}")
    if not branches:
        git.update_tree("@{upstream}")


def rebase(git: Git) -> None:
    arguments = git.arguments
    if _steers(git):
        return
    if branch := arguments.operand(0 if arguments.has("--root") else 1):
        git.update_tree(branch)
        git.switch_to(branch)
    if not arguments.has("--root") or arguments.has("--onto"):
        git.update_tree(arguments.value("--onto") or arguments.operand(0) or "@{upstream}")
    for script in arguments.values("--exec"):
        git.call.run_in(git.checkout, ["sh", "-c", script])


def stash(git: Git) -> None:
    arguments, repository = git.arguments, git.repository
    named = arguments.operands and arguments.before_dashes != 0
    action, *rest = git.names() if named else ["push", *git.names()]
    if action in ("push", "save"):
        _put_away(git, rest if action == "push" else [])
    elif action in ("pop", "apply"):
        entry = rest[0] if rest else "0"
        if rest or not repository.stashed:
            git.update_tree(f"stash@{{{entry}}}" if entry.isdecimal() else entry)
        repository.stash_popped = action == "pop" and not repository.stashed
        del repository.stashed[-1:]
        repository.stash_applied = action == "apply"
    elif action == "branch":
        git.update_tree("stash@{0}")
        git.switch_to(rest[0] if rest else UNKNOWN)
    elif action == "clear" or (action == "drop" and not repository.stash_applied):
        stashed, repository.stashed = repository.stashed, []
        for work in stashed:
            git.discard(work.kinds, work.pathspecs)
        if action == "clear" or rest or not stashed:
            git.discard({"stashes"}, [])


def _put_away(git: Git, names: list[str]) -> None:
    arguments = git.arguments
    kinds = {"staged"} if arguments.has("--staged") else set(TRACKED)
    if arguments.has("--include-untracked", "--all"):
        kinds.add("untracked")
    if arguments.has("--all"):
        kinds.add("ignored")
    if arguments.has("--all") and not names and git.checkout:
        # It goes with the ignored files.
        git.call.write(f"{git.checkout}/.claude/settings.local.json", kind="edit")
    git.repository.stashed.append(Work(kinds, git.pathspecs(names)))
