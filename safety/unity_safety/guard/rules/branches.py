"""Deleting or force-pushing a branch that is protected, or that holds commits which would be lost."""

from collections.abc import Iterator

from unity_safety.branches import is_protected
from unity_safety.guard.finding import Finding
from unity_safety.guard.questions import Unanswered
from unity_safety.guard.scene import Scene
from unity_shell.effects import BranchLoss, Push, Switch, TreeUpdate
from unity_shell.marks import UNKNOWN, is_known

MAX_COMMITS = 2_000
# A rebase keeps a commit's author, its date and its subject.
_LOG = ("log", "-z", f"--max-count={MAX_COMMITS}", "--no-merges", "--no-show-signature", "--format=%aE %at %s")


def check(scene: Scene) -> Iterator[Finding]:
    for loss in sorted(scene.of(BranchLoss), key=lambda loss: not takes_protected(scene, loss)):
        if loss.local and scene.places.is_scratch_repository(loss.folder):
            continue
        if takes_protected(scene, loss) and scene.in_force("protected-branch"):
            yield Finding("protected-branch", f"{loss.action} {loss.branch}", loss.call)
        elif _is_published_tag(scene, loss):
            harm = "delete or move a tag that releases and other people's builds may depend on"
            yield Finding("unpublish", f"{loss.action} {loss.branch}", loss.call, harm=harm, instead="Make a new tag.")
        elif loss.checkout and is_known(loss.branch):
            try:
                yield from _local(scene, loss, loss.checkout) if loss.local else _remote(scene, loss, loss.checkout)
            except Unanswered:
                yield Finding("unmerged-commits", f"git could not say what {loss.branch} holds", loss.call)


def takes_protected(scene: Scene, loss: BranchLoss) -> bool:
    if loss.local:
        return is_protected(loss.branch, scene.config)
    # Only a push takes patterns, and only there is a name that is unknown worth a question.
    return is_protected(loss.branch.replace(UNKNOWN, "*"), scene.config, may_be_pattern=True)


def _is_published_tag(scene: Scene, loss: BranchLoss) -> bool:
    """A tag is often deleted here first, so a name such as v1.2 has to do."""
    if loss.local:
        return False
    is_version = "." in loss.branch and loss.branch.removeprefix("v")[:1].isdecimal()
    if loss.branch.startswith("tags/") or (is_version and loss.action == "delete"):
        return True
    return bool(loss.checkout and is_known(loss.branch) and _exists(scene, loss.checkout, f"refs/tags/{loss.branch}"))


def _local(scene: Scene, loss: BranchLoss, checkout: str) -> Iterator[Finding]:
    if not loss.forced or scene.config.get("undo.enabled") or not _exists(scene, checkout, f"refs/heads/{loss.branch}"):
        return
    others = (f"--exclude={loss.branch}", "--branches", "--remotes", "--tags")
    if lost := scene.git.entries(checkout, *_LOG, f"refs/heads/{loss.branch}", "--not", *others, "--"):
        yield Finding("unmerged-commits", f"{len(lost)} on {loss.branch}", loss.call)


def _remote(scene: Scene, loss: BranchLoss, checkout: str) -> Iterator[Finding]:
    """What the last fetch saw has to do: the guard does not reach the network."""
    remotes = (scene.git.ask(checkout, "remote") or "").split()
    names = [f"{remote}/{loss.branch}" for remote in ([loss.remote] if loss.remote in remotes else remotes)]
    fetched = [name for name in names if _exists(scene, checkout, f"refs/remotes/{name}")]
    if not fetched and _may_be_anothers(scene, loss, checkout):
        harm = "drop whatever is on a remote branch that was never fetched here"
        yield Finding("unmerged-commits", f"{loss.action} {loss.branch}", loss.call, harm=harm, instead="Fetch first.")
    for name in fetched:
        source = [revision for revision in _pushed(scene, loss) if _exists(scene, checkout, revision)]
        merged = (*source, f"--exclude={name}", "--exclude=*/HEAD", "--remotes")
        lost = set(scene.git.entries(checkout, *_LOG, f"refs/remotes/{name}", "--not", *merged, "--"))
        if lost and source:
            lost -= set(scene.git.entries(checkout, *_LOG, *source, "--not", f"refs/remotes/{name}", "--"))
        authors = {commit.partition(" ")[0].casefold() for commit in lost}
        if authors and (others := sorted(authors - _own_addresses(scene, checkout))):
            yield Finding(
                "unmerged-commits",
                f"{loss.action} {name}, with work by {', '.join(others[:3])}",
                loss.call,
                harm="drop other people's commits that are merged nowhere",
                instead="Merge or rebase onto their commits first, or ask them.",
            )


def _may_be_anothers(scene: Scene, loss: BranchLoss, checkout: str) -> bool:
    """Not if a branch of that name is here, or the command makes it. With a lease, git refuses what it has not seen."""
    if loss.leased or loss.source == loss.branch or _exists(scene, checkout, f"refs/heads/{loss.branch}"):
        return False
    made = [switch.branch for switch in scene.trace.of(Switch)]
    made += [target.branch for push in scene.trace.of(Push) if push.call is not loss.call for target in push.targets]
    return loss.branch not in made


def _pushed(scene: Scene, loss: BranchLoss) -> list[str]:
    """The revisions whose commits a forced push would carry, after what the command itself does to the branch."""
    revisions = [loss.source] if loss.source else []
    for effect in scene.trace.effects if loss.source else []:
        if effect is loss:
            break
        if isinstance(effect, TreeUpdate) and effect.checkout == loss.checkout and effect.revision:
            if effect.action == "reset" and loss.source in ("HEAD", effect.on_branch):
                revisions = [effect.revision]
            elif effect.action in ("rebase", "merge", "pull"):
                revisions.append(effect.revision)
    return revisions


def _exists(scene: Scene, checkout: str, revision: str) -> bool:
    return bool(scene.git.ask(checkout, "rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^0"))


def _own_addresses(scene: Scene, checkout: str) -> set[str]:
    """As git would write it in a commit, and as the mailmap shows that."""
    identity = (scene.git.ask(checkout, "var", "GIT_AUTHOR_IDENT") or "").rpartition(">")[0] + ">"
    mapped = scene.git.ask(checkout, "check-mailmap", identity) or ""
    return {name.partition("<")[2].strip(">\n").casefold() for name in (identity, mapped)}
