"""Which of a dispatch's commits a branch still lacks. After a rebase or a squash, git's history does not say."""

from unity_core import git

# How far back a squash is looked for: among the branch's commits to the same files, and among the dispatch's own.
THEIR_COMMITS, OWN_COMMITS = 200, 20
_PATCH = ("--unified=0", "--no-renames", "--full-index", "-p")


def commits_left(checkout: str, base: str, head: str, tip: str) -> int:
    """Raises UnityError if git does not have these commits."""
    options = ("--cherry-pick", "--right-only", "--no-merges", "--topo-order")
    left = git.output(checkout, "rev-list", *options, f"{tip}...{head}", f"^{base}", "--").split()
    if not left:
        return 0
    fork = git.output(checkout, "merge-base", tip, head).strip()
    own_files = _differing(checkout, fork, head)
    if own_files and not own_files & _differing(checkout, tip, head):
        return 0
    paths = "".join(f":(literal){name}\n" for name in own_files if "\n" not in name)
    walk = ("rev-list", "--no-merges", f"--max-count={THEIR_COMMITS}", "--stdin")
    theirs = git.output(checkout, *walk, stdin=f"{fork}..{tip}\n--\n{paths}")
    if their_patches := set(_patch_ids(checkout, theirs).values()):
        squashed = _patch_ids(checkout, "".join(f"{commit} {fork}\n" for commit in left[:OWN_COMMITS]))
        for newer, commit in enumerate(left):
            if squashed.get(commit) in their_patches:
                return newer
    return len(left)


def _differing(checkout: str, one: str, other: str) -> set[str]:
    return set(git.output(checkout, "diff-tree", "-r", "-z", "--name-only", one, other).split("\0")[:-1])


def _patch_ids(checkout: str, lines: str) -> dict[str, str]:
    """By commit. Each line names a commit, and may name another to compare it with in place of its parent."""
    if not lines:
        return {}
    patches = git.output(checkout, "diff-tree", "--stdin", *_PATCH, stdin=lines)
    pairs = map(str.split, git.output(checkout, "patch-id", "--stable", stdin=patches).splitlines())
    return {commit: patch for patch, commit in pairs}
