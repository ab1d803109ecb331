"""The team's LAWs and settings as a commit has them: for `unity law check`, and for a branch that lacks them."""

import io
import os
from collections.abc import Sequence

from unity_core import cache, files, git, worktree

USUAL_MAIN_BRANCHES = ("main", "master", "trunk", "develop")
MAX_BRANCHES = 200


def at_revision(root: str, revision: str, wanted: Sequence[str]) -> dict[str, bytes]:
    """By path inside the `.claude/` of the project in `root`. A folder among `wanted` ends in a slash."""
    prefix = f"{revision}:{_claude_folder(root)}/"
    names, folders = [name for name in wanted if name[-1] != "/"], [name for name in wanted if name[-1] == "/"]
    asked = "".join(f"{prefix}{folder[:-1]}\n" for folder in folders)
    trees = git.output(root, "cat-file", "--batch-check", "--follow-symlinks", stdin=asked).splitlines()
    for folder, tree in zip(folders, trees, strict=False):
        if tree.split()[1:2] == ["tree"]:
            listed = git.output(root, "ls-tree", "--full-tree", "-z", "--name-only", tree.split()[0]).split("\0")
            names += [folder + name for name in listed if name and name.isprintable() and "\\" not in name]
    contents = blobs(root, [prefix + name for name in names])
    return {name: content for name, content in zip(names, contents, strict=True) if content is not None}


def names_in(folder: str, wanted: Sequence[str]) -> list[str]:
    """Those that may be there, with each folder's files in place of the folder."""
    return [
        name + inside for name in wanted for inside in (files.names_in(f"{folder}/{name}") if name[-1] == "/" else [""])
    ]


def blobs(folder: str, revisions: list[str]) -> list[bytes | None]:
    """The content of each `REVISION:PATH`, or None where that is no file."""
    asked = os.fsencode("".join(f"{revision}\n" for revision in revisions))
    answers = io.BytesIO(git.call(folder, "cat-file", "--batch", "--follow-symlinks", stdin=asked).stdout)
    contents: list[bytes | None] = []
    for _ in revisions:
        *words, size = answers.readline().split() or [b""]
        content = answers.read(int(size) + 1)[:-1] if size.isdigit() else None
        contents.append(content if words[-1:] == [b"blob"] else None)
    return contents


def main_branches(folder: str) -> list[str]:
    """The names of the branch that work is merged into: on the remotes, and here. Empty if there is none."""
    listed = git.run(folder, "for-each-ref", "--format=%(refname) %(symref:lstrip=3)", "refs/remotes", "refs/heads")
    refs = dict(line.split(" ") for line in (listed or "").splitlines())
    for name in (*filter(None, refs.values()), *USUAL_MAIN_BRANCHES):
        remote = [ref for ref in refs if ref.split("/", 3)[1::2] == ["remotes", name]]
        remote.sort(key=lambda ref: not ref.startswith("refs/remotes/origin/"))
        if found := remote + [ref for ref in refs if ref == f"refs/heads/{name}"]:
            return [ref.split("/", 2)[2] for ref in found]
    return []


def keep_copy(root: str, copy: str, wanted: Sequence[str]) -> str:
    """On an older branch, keep the folder `copy` as the newer one has the files, and give that branch's name.

    A branch has Unity if it has the first of `wanted`.
    """
    if not (checkout := git.checkout_root(root)):
        return ""
    moved = ("HEAD", "logs/HEAD", "FETCH_HEAD", "packed-refs", "refs/heads", "refs/remotes/origin", "reftable")
    stamps = str([worktree.stamp(os.path.join(git.git_dir(checkout), name)) for name in moved]).encode()
    branch = cache.recall(f"{copy}.cache", stamps)
    if branch is None or (branch and not os.path.exists(os.path.join(copy, wanted[0]))):
        branch = newer_branch(root, wanted[0], only_main=False)
        if branch:
            lay_out(at_revision(root, branch, wanted), copy, names_in(copy, wanted))
        cache.keep(f"{copy}.cache", stamps, branch)
    return str(branch)


def newer_branch(root: str, name: str, *, only_main: bool) -> str:
    """A branch with this file of `.claude/`, if the current one never had it. The main branch goes before any other."""
    record = f"{_claude_folder(root)}/{name}"
    newest_first = ("--sort=-committerdate", "--format=%(refname:lstrip=2)", "refs/heads", "refs/remotes")
    every = (git.run(root, "for-each-ref", *newest_first) or "").split()
    main = main_branches(root)
    branches = [name for name in every if name in main] + ([] if only_main else every[:MAX_BRANCHES])
    answers = git.run(root, "cat-file", "--batch-check", stdin="".join(f"{name}:{record}\n" for name in branches))
    having = [name for name, line in zip(branches, (answers or "").splitlines(), strict=False) if " blob " in line]
    if not having or git.run(root, "rev-list", "-1", "HEAD", "--", f":(top,literal){record}"):
        return ""
    # A team that has taken Unity out of its main branch leaves it behind on others.
    if having[0] not in main and main and git.run(root, "rev-list", "-1", *main, "--", f":(top,literal){record}"):
        return ""
    return having[0]


def lay_out(contents: dict[str, bytes], folder: str, present: Sequence[str] = ()) -> None:
    """Hooks may be reading the folder meanwhile, so each file is replaced in one step."""
    for name, content in contents.items():
        files.write_atomic(os.path.join(folder, name), content)
    for name in present:
        if name not in contents and not name.endswith(files.TEMP_SUFFIX):
            files.remove(os.path.join(folder, name))


def _claude_folder(root: str) -> str:
    """From the top of the checkout."""
    return os.path.relpath(os.path.join(root, ".claude"), git.checkout_root(root) or root).replace(os.sep, "/")
