"""The commits that were made in a checkout, which its reflog tells from those that a pull or a switch brought."""

from unity_core import git

_MAKING = ("commit", "cherry-pick", "revert")
MAX_ENTRIES = 1000


def length(checkout: str) -> int:
    return int(git.run(checkout, "rev-list", "--walk-reflogs", "--count", "HEAD", "--") or 0)


def made_in_last(checkout: str, entries: int) -> list[str]:
    """Oldest first."""
    if entries <= 0:
        return []
    options = (f"-{min(entries, MAX_ENTRIES)}", "--no-show-signature", "--format=%H %gs")
    log = git.run(checkout, "log", "--walk-reflogs", *options, "HEAD", "--") or ""
    rows = [line.partition(" ") for line in reversed(log.splitlines())]
    return [commit for commit, _, action in rows if action.startswith(_MAKING)]


def still_there(checkout: str, commits: list[str]) -> list[str]:
    """Without those that were amended or dropped since."""
    if not commits:
        return []
    dropped = git.run(checkout, "rev-list", *commits, "--not", "--branches", "HEAD", "--") or ""
    return [commit for commit in commits if commit not in dropped]
