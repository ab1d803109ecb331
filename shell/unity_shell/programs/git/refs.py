"""Git's commands that move or delete branches and tags, here or on a remote, or that cut the way back to commits."""

from unity_shell.effects import BranchLoss, HistoryRewrite, Push, PushedRef, RefChange, ReflogExpiry, Tag
from unity_shell.marks import UNKNOWN
from unity_shell.programs.git.command import TRACKED, Git

_SETS = {"--all": "--branches", "--mirror": "--all", "--tags": "--tags"}


def branch(git: Git) -> None:
    arguments, names = git.arguments, git.arguments.operands
    forced = arguments.has("--force", "-D", "-M", "-C")
    if arguments.has("--delete", "-D"):
        for name in [] if arguments.has("--remotes") else names:
            loss = BranchLoss(name, "delete", local=True)
            loss.forced = forced
            git.record(loss)
    elif names:
        renames = arguments.has("--move", "-M")
        if forced:
            git.record(RefChange(f"refs/heads/{names[-1] if renames or arguments.has('--copy', '-C') else names[0]}"))
        if renames and (len(names) == 1 or names[0] == git.branch()):
            git.switch_to(names[-1])


def tag(git: Git) -> None:
    arguments = git.arguments
    if arguments.has("--delete"):
        for name in arguments.operands:
            git.record(RefChange(f"refs/tags/{name}"))
    elif arguments.operands and not arguments.has("--list", "--verify", "-n", "--contains", "--points-at"):
        if arguments.has("--force"):
            git.record(RefChange(f"refs/tags/{arguments.operands[0]}"))
        git.record(Tag(git.message()))


def update_ref(git: Git) -> None:
    ref = git.arguments.operand(0)
    if not git.arguments.has("-d"):
        if ref.startswith("refs/"):
            git.record(RefChange(ref))
    elif ref == "refs/stash":
        git.discard({"stashes"}, [])
    elif ref.startswith("refs/") and not ref.startswith("refs/heads/"):
        git.record(RefChange(ref))
    elif ref:
        git.record(BranchLoss(ref.removeprefix("refs/heads/"), "delete", local=True))


def _is_soon(time: str) -> bool:
    """Whether a time given for expiry reaches today's work."""
    return time in ("now", "all", "0") or any(unit in time for unit in ("second", "minute", "hour"))


def reflog(git: Git) -> None:
    arguments = git.arguments
    action, refs = arguments.operand(0), arguments.operands[1:]
    expires = action == "drop" or (action == "expire" and any(map(_is_soon, arguments.values("--expire"))))
    if (expires and arguments.has("--all")) or ((expires or action == "delete") and "stash" in " ".join(refs)):
        git.discard({"stashes"}, [])
    if expires or (action == "expire" and any(map(_is_soon, arguments.values("--expire-unreachable")))):
        git.record(ReflogExpiry("reflog"))


def collect(git: Git) -> None:
    if git.line.subcommand == "prune":
        time = git.arguments.value("--expire") or "now"
    else:
        settings = git.settings()
        time = git.arguments.value("--prune") or settings.get("gc.pruneexpire", "")
        if any(_is_soon(settings.get(key, "")) for key in ("gc.reflogexpire", "gc.reflogexpireunreachable")):
            git.record(ReflogExpiry("reflog"))
    if _is_soon(time):
        git.record(ReflogExpiry("objects"))


def rewrite(git: Git) -> None:
    arguments = git.arguments
    if arguments.has("--analyze", "--version"):
        return
    git.call.may_change_anything()
    if not any(".." in word and " " not in word and "../" not in word for word in git.line.args):
        git.record(HistoryRewrite())  # A range of commits is no more than a rebase.
    if git.line.subcommand == "filter-repo" and arguments.has("--force", "-f"):
        git.discard(TRACKED, [])


def push(git: Git) -> None:
    arguments = git.arguments
    remote = arguments.operand(0) or arguments.value("--repo") or ""
    refspecs = arguments.operands[1:]
    settings, prefix = git.settings(), f"remote.{remote or 'origin'}.".lower()
    if settings.get(f"{prefix}mirror", "no") in ("true", "yes", "on", "1", ""):
        arguments.options.append(("--mirror", ""))
    refspecs = refspecs or settings.get(f"{prefix}push", "").split()
    if refspecs[:1] == ["tag"] and refspecs[1:]:
        refspecs = [f"refs/tags/{refspecs[1]}", *refspecs[2:]]
    sources = [revisions for option, revisions in _SETS.items() if arguments.has(option)]
    if not (refspecs or sources):
        sources = ["HEAD"]
    sources += filter(None, (refspec.removeprefix("+").partition(":")[0] for refspec in refspecs))
    effect = Push(remote, [] if arguments.has("--delete") else sources)
    for refspec in refspecs if effect.sources else []:
        source, _, target = refspec.removeprefix("+").partition(":")
        if source:
            name = _short(target or source)
            effect.targets.append(PushedRef(source, (git.branch() or UNKNOWN) if name in ("HEAD", "@") else name))
    git.record(effect)
    if arguments.has("--all", "--mirror"):
        refspecs = ["*"]
    elif not refspecs and not arguments.has("--tags"):
        refspecs = [""]
    for refspec in refspecs:
        if loss := _loss(git, refspec):
            loss.remote = remote
            git.record(loss)


def _short(ref: str) -> str:
    return ref.removeprefix("refs/").removeprefix("heads/")


def _loss(git: Git, refspec: str) -> BranchLoss | None:
    arguments = git.arguments
    source, colon, target = refspec.removeprefix("+").partition(":")
    name = _short(target or source) or ("*" if colon else "")
    if arguments.has("--delete") or (target and not source) or (arguments.has("--prune") and "*" in name):
        return BranchLoss(name, "delete")
    blindly = arguments.has("--force", "--mirror") or refspec.startswith("+")
    if not (blindly or arguments.has("--force-with-lease")):
        return None
    loss = BranchLoss(_pushed(git, name), "force-push")
    loss.source, loss.leased = source or "HEAD", not blindly
    return loss


def _pushed(git: Git, name: str) -> str:
    if name not in ("", "HEAD", "@"):
        return name
    if git.repository.branch or git.folder is None or git.call.remote:
        return git.repository.branch or UNKNOWN
    # With no refspec, the user's settings may send the branch to one of another name.
    upstream = "" if name else git.ask("rev-parse", "--abbrev-ref", "@{push}")
    return upstream.partition("/")[2] or git.branch() or ""
