"""Git's commands that make or remove whole checkouts, and those that run other commands."""

from unity_core.paths import is_within
from unity_shell import paths
from unity_shell.arguments import Arguments
from unity_shell.effects import Discard, HistoryRewrite, WorktreeRemoval
from unity_shell.marks import UNKNOWN
from unity_shell.programs.git import settings
from unity_shell.programs.git.command import TRACKED, Git


def alias(git: Git) -> None:
    name = git.line.subcommand
    meaning = git.settings().get(f"alias.{name.lower()}")
    if meaning is None and name.replace("-", "").isalnum():
        meaning = git.ask("config", "--get", f"alias.{name}")
    if not meaning:
        return git.call.may_change_anything()
    if meaning.startswith("!"):
        script, folder = meaning[1:], git.checkout
    else:
        script, folder = f"git {meaning}", git.folder
    shell = git.call.child(["sh", "-c", f'{script.strip()} "$@"', "git", *git.line.args], folder)
    shell.env = shell.env | settings.as_environment(git.settings())
    return shell.start()


def unmodelled(git: Git) -> None:
    git.call.may_change_anything()
    if git.line.subcommand == "flow":
        git.switch_to(UNKNOWN)
    elif git.line.args[:1] == ["migrate"] and "--everything" in git.line.args and "info" not in git.line.args:
        git.record(HistoryRewrite())


def difftool(git: Git) -> None:
    git.call.may_change_anything()
    for line in git.arguments.values("--extcmd"):
        git.call.run_aside(line)


def bisect(git: Git) -> None:
    git.call.may_change_anything()
    if git.line.args[:1] == ["run"]:
        git.call.run_in(git.checkout, git.line.args[1:])


def worktree(git: Git) -> None:
    action, place = git.arguments.operand(0), git.arguments.operand(1)
    if action == "add" and place:
        git.disk.make_folder(git.path(place))
    elif action == "remove" and place:
        folder = _worktree_named(git, place)
        if git.arguments.has("--force"):
            git.record(Discard(TRACKED | {"untracked"}, []), folder)
        git.record(WorktreeRemoval(), folder)


def _worktree_named(git: Git, place: str) -> str:
    """Git first looks for the one worktree whose path ends in the name, and only then takes it for a path."""
    if place.startswith(("/", "./", "../")):
        return git.path(place)
    lines = git.ask("worktree", "list", "--porcelain").splitlines()
    found = [line.removeprefix("worktree ") for line in lines if line.startswith("worktree ")]
    named = [folder for folder in found if folder.endswith(f"/{place}")]
    return git.path(named[0] if len(named) == 1 else place)


def submodule(git: Git) -> None:
    action, *rest = Arguments(git.line.args, in_order=True).operands or ["status"]
    if action in ("status", "summary"):
        return
    git.call.may_change_anything()
    operands = Arguments(rest, in_order=action == "foreach").operands
    forced = action in ("deinit", "update") and git.arguments.has("--force")
    for line in git.disk.read(f"{git.checkout}/.gitmodules").splitlines() if git.checkout else []:
        key, _, value = line.partition("=")
        if key.strip() != "path":
            continue
        folder = paths.join(git.checkout or "", value.strip())
        if action == "foreach":
            git.call.run_in(folder, ["sh", "-c", " ".join(operands)])
        elif forced and any(is_within(folder, named) for named in git.pathspecs(operands) or [folder]):
            git.record(Discard(TRACKED, [folder]), folder)


def clone(git: Git) -> None:
    if source := git.arguments.operand(0):
        git.disk.make_folder(git.path(git.arguments.operand(1) or paths.name_of(source).removesuffix(".git")))


def init(git: Git) -> None:
    for name in git.arguments.operands:
        git.disk.make_folder(git.path(name))
