"""What differs from git, and what has changed since. This is the one reader of `git status`."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence

from unity_core import git, paths

UNTRACKED, IGNORED = "??", "!!"
# A larger file counts as changed whenever its size or time does.
MAX_COMPARED_BYTES = 256 * 1024


class Change:
    """One path that is not as the last commit has it.

    `code` is the two letters of `git status --short`: what is staged, then what is not. `name` is from the top of the
    checkout, and ends in a slash if it stands for a whole folder.
    """

    def __init__(self, checkout: str, name: str, code: str, staged_id: str = "", *, is_committed: bool = False) -> None:
        self.checkout = checkout
        self.name = name
        self.code = code
        self.staged_id = staged_id  # Of the content that the index has.
        self.is_committed = is_committed  # The last commit has a version of it.

    @property
    def path(self) -> str:
        return os.path.normpath(os.path.join(self.checkout, self.name))

    @property
    def is_tracked(self) -> bool:
        return self.code not in (UNTRACKED, IGNORED)


class Status:
    def __init__(self) -> None:
        self.commit = ""  # Empty before the first one.
        self.upstream = ""
        self.ahead_behind: tuple[int, int] | None = None  # None unless asked for, and if the upstream is gone.
        self.changes: list[Change] = []

    def paths_with(self, code: str) -> list[str]:
        return [change.path for change in self.changes if change.code == code]

    @property
    def tracked(self) -> list[Change]:
        return [change for change in self.changes if change.is_tracked]


def status(
    checkout: str,
    pathspecs: Sequence[str] = (),
    *,
    untracked: str = "normal",
    ignored: bool = False,
    ignore_submodules: str | None = None,
    ahead_behind: bool = False,
    git_options: Sequence[str] = (),
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> Status:
    """Raises UnityError if git cannot say. A rename is given as a deletion and an addition.

    `untracked` is no, normal (a folder stands for all in it) or all. `ignore_submodules` is none, dirty or all; by
    default git's settings decide.
    """
    options = ["--porcelain=v2", "-z", "--branch", "--no-renames", f"--untracked-files={untracked}"]
    options.append("--ahead-behind" if ahead_behind else "--no-ahead-behind")
    if ignored:
        options.append("--ignored=matching")
    if ignore_submodules:
        options.append(f"--ignore-submodules={ignore_submodules}")
    output = git.output(checkout, *git_options, "status", *options, "--", *pathspecs, env=env, timeout=timeout)
    found = Status()
    for line in output.split("\0")[:-1]:
        kind, _, rest = line.partition(" ")
        if kind == "#":
            _take_heading(found, *rest.split(" "))
        else:
            found.changes.append(_change(checkout, kind, rest))
    return found


def _take_heading(found: Status, name: str, *values: str) -> None:
    if name == "branch.oid" and values[0] != "(initial)":
        found.commit = values[0]
    elif name == "branch.upstream":
        found.upstream = values[0]
    elif name == "branch.ab" and values[0] != "+?":
        found.ahead_behind = (int(values[0]), -int(values[1]))


def _change(checkout: str, kind: str, rest: str) -> Change:
    if kind == "1":
        code, *_, committed_id, staged_id, name = rest.split(" ", 7)
        return Change(checkout, name, code.replace(".", " "), staged_id, is_committed=bool(committed_id.strip("0")))
    if kind == "u":
        code, *_, name = rest.split(" ", 9)
        return Change(checkout, name, code)
    return Change(checkout, rest, UNTRACKED if kind == "?" else IGNORED)


def newly_changed(before: Collection[str], after: Iterable[str]) -> list[str]:
    """What a command left: the paths of `after` that neither are, hold nor lie in one of `before`."""
    earlier = set(before)
    holders = {folder for path in earlier for folder in paths.lineage(path)}
    return [path for path in after if path not in holders and not paths.is_within_any(path, earlier)]


def fingerprint(file_paths: Iterable[str], facts: object) -> str:
    """The same for as long as the files' contents and the facts are. Saving a file as it was is no change."""
    import hashlib  # It would cost every hook 3 ms.

    digest = hashlib.sha256(ascii(facts).encode())
    for path in file_paths:
        digest.update(os.fsencode(path) + b"\0" + _content_or_stamp(path))
    return digest.hexdigest()


def _content_or_stamp(path: str) -> bytes:
    try:
        if os.path.isfile(path) and os.path.getsize(path) <= MAX_COMPARED_BYTES:
            with open(path, "rb") as file:
                return file.read()
    except OSError:
        pass
    return b"%d" % stamp_of(look(path))


def look(path: str) -> os.stat_result | None:
    """At the path itself, even if it is a link. None if there is nothing."""
    try:
        return os.lstat(path)
    except (OSError, ValueError):
        return None


def stamp_of(found: os.stat_result | None) -> int:
    """A number that changes whenever the file does; 0 if there is no file. Checkpoints store it."""
    if found is None:
        return 0
    return hash((found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino, found.st_mode)) or 1


def stamp(path: str) -> int:
    """The stamp of the file that a path leads to."""
    try:
        return stamp_of(os.stat(path))
    except OSError:
        return 0


def identity(path: str) -> str:
    """What a file keeps when it is renamed. Empty if it is gone."""
    found = look(path)
    return f"{found.st_ino}:{found.st_mtime_ns}" if found else ""


def changed_at(path: str) -> int:
    """When a file was last written, in nanoseconds; if it is gone, when its folder was. No program can set it back."""
    found = next(filter(None, map(look, paths.lineage(path))), None)
    if not found:
        return 0
    # On Windows, ctime is when the file was made.
    return max(found.st_ctime_ns, found.st_mtime_ns) if os.name == "nt" else found.st_ctime_ns


def last_change_within(top: str) -> int:
    """The latest `changed_at` of a path and all below it; 0 if it is gone."""
    if not look(top):
        return 0
    walk = () if os.path.islink(top) else os.walk(top)
    below = (os.path.join(folder, name) for folder, folders, names in walk for name in folders + names)
    return max(changed_at(top), max(map(changed_at, below), default=0))
