"""What checkpoints ask git. Nothing here changes a repository."""

import os
import subprocess
from collections.abc import Iterator

from unity_core import git, worktree
from unity_core.errors import UnityError
from unity_core.files import read_text
from unity_core.worktree import look, stamp_of
from unity_safety.undo.checkpoints.entries import COMMITTED, Entry
from unity_safety.undo.checkpoints.store import CannotSave, Store

# A command line has a limit; past this many paths, git is asked about the folder that holds them all.
MAX_PATHSPECS = 200
STASH = "refs/stash"


class GitFailed(CannotSave):
    pass


class Index:
    """The lines of `git ls-files -v --stage`. They are not split, since a large checkout's would take much memory."""

    def __init__(self, listing: bytes) -> None:
        self.listing = b"\0" + listing

    def starting(self, start: bytes) -> Iterator[bytes]:
        """The names on the lines that start so."""
        at = 0
        while (at := self.listing.find(b"\0" + start, at) + 1) > 0:
            yield self.listing[self.listing.index(b"\t", at) + 1 : self.listing.index(b"\0", at)]

    def names(self) -> bytes:
        """Of all but submodules and what a sparse checkout leaves out. A NUL ends each."""
        return b"".join(name + b"\0" for start in (b"H 10", b"H 12", b"h 10") for name in self.starting(start))


class Repository:
    def __init__(self, checkout: str, store: Store) -> None:
        self.checkout = os.path.normpath(checkout)
        self.store = store
        self.private_folder = git.git_dir(self.checkout)
        pointer = os.path.join(self.private_folder, "commondir")
        common = read_text(pointer, 8192).strip()
        self.folder = os.path.normpath(os.path.join(self.private_folder, common))  # Outlives a linked worktree.

    def ask(self, *args: str, stdin: bytes = b"", fine: int = 0) -> bytes:
        seconds = self._seconds_left()
        try:
            done = git.call(self.checkout, *args, stdin=stdin, timeout=seconds)
        except UnityError as error:
            self.store.seconds_left()
            raise GitFailed(error.problem) from None
        if done.returncode not in (0, fine):
            said = os.fsdecode(done.stderr).strip().partition("\n")[0]
            raise GitFailed(f"git failed ({said})")
        return done.stdout

    def _path(self, name: bytes) -> str:
        return os.path.normpath(os.path.join(self.checkout, os.fsdecode(name)))

    def _paths(self, output: bytes) -> list[str]:
        return [self._path(name) for name in output.split(b"\0") if name]

    def name_of(self, path: str) -> str:
        return path[len(os.path.join(self.checkout, "")) :].replace(os.sep, "/") or "."

    def pathspecs(self, paths: list[str]) -> list[str]:
        if len(paths) > MAX_PATHSPECS:
            paths = [os.path.commonpath(paths)]
        return [f":(literal){self.name_of(path)}" for path in paths]

    def entry_in(self, commit: str, path: str) -> Entry:
        """For a path that is as the commit has it."""
        return Entry(
            path, COMMITTED, commit, stamp=stamp_of(look(path)), repository=self.folder, name=self.name_of(path)
        )

    def resolve(self, revision: str) -> str:
        """The id that a revision has; "" if there is none."""
        return self.ask("rev-parse", "-q", "--verify", "--end-of-options", revision, fine=1).decode().strip()

    def blobs(self, paths: list[str], revision: str = "HEAD") -> dict[str, str]:
        """The id of each file that a revision has at or below the paths."""
        found = {}
        for start in range(0, len(paths), MAX_PATHSPECS):
            pathspecs = self.pathspecs(paths[start : start + MAX_PATHSPECS])
            for line in self.ask("ls-tree", "-r", "-z", revision, "--", *pathspecs, fine=128).split(b"\0")[:-1]:
                facts, _, name = line.partition(b"\t")
                _, kind, object_id = facts.split()
                if kind == b"blob":
                    found[self._path(name)] = object_id.decode()
        return found

    def ignored(self, paths: list[str]) -> set[str]:
        """Those of the paths that an ignore rule names."""
        names = b"".join(os.fsencode(f"./{self.name_of(path)}") + b"\0" for path in paths)
        return set(self._paths(self.ask("check-ignore", "--no-index", "-z", "--stdin", stdin=names, fine=1)))

    def status(self, pathspecs: list[str], *, others: bool = False) -> worktree.Status:
        """With `others`, also what is untracked or ignored."""
        seconds = self._seconds_left()
        try:
            return worktree.status(
                self.checkout,
                pathspecs,
                untracked="normal" if others else "no",
                ignored=others,
                ignore_submodules="all",
                timeout=seconds,
            )
        except UnityError as error:
            self.store.seconds_left()
            raise GitFailed(error.problem.partition("\n")[0]) from None

    def _seconds_left(self) -> float:
        return min(self.store.seconds_left(), 3600)

    def index(self, pathspecs: list[str]) -> Index:
        return Index(self.ask("ls-files", "-v", "--stage", "-z", "--", *pathspecs))

    def unreported(self, pathspecs: list[str], index: Index) -> list[str]:
        """Tracked files whose edits `git status` may not show: it is told not to look, or a filter strips them."""
        paths = [self._path(name) for tag in (b"h ", b"S ", b"s ") for name in index.starting(tag)]
        rules = (os.path.join(self.checkout, ".gitattributes"), os.path.join(self.folder, "info", "attributes"))
        if b".gitattributes\0" in index.listing or any(map(os.path.exists, rules)):
            plain = [f":(exclude,attr:{state})" for state in ("!filter", "-filter", "filter=lfs")]
            paths += self._paths(self.ask("ls-files", "-z", "--", *pathspecs, *plain))
        return [path for path in paths if os.path.lexists(path)]

    def tracked(self, paths: list[str], limit: int) -> list[str] | None:
        """None if there are more than `limit`."""
        listing = self.ask("ls-files", "-z", "--", *self.pathspecs(paths))
        return None if listing.count(b"\0") > limit else self._paths(listing)

    def others(self, pathspecs: list[str], *options: str) -> list[str]:
        """What git does not track. With `--directory`, a folder stands for all in it, and may be empty."""
        return self._paths(self.ask("ls-files", "-z", "--others", *options, "--", *pathspecs))

    def replaced_by(self, revision: str, pathspecs: list[str], base: str = "HEAD") -> list[str]:
        """The files of the base that a revision lacks, or has otherwise."""
        options = ("-r", "--name-only", "-z", "--no-renames", "--diff-filter=DMT", "--end-of-options")
        return self._paths(self.ask("diff-tree", *options, base, revision, "--", *pathspecs, fine=128))

    def new_in(self, revision: str, pathspecs: list[str]) -> list[str]:
        """The files of a revision that are not tracked here."""
        options = ("--cached", "--name-only", "-z", "--no-renames", "--diff-filter=D", "--end-of-options")
        return self._paths(self.ask("diff-index", *options, revision, "--", *pathspecs, fine=128))

    def submodules(self, index: Index) -> list[str]:
        return [self._path(name) for name in index.starting(b"H 160000 ")]

    def stamp_of_refs(self) -> int:
        """Changes whenever a branch or the stash does, however the repository stores them."""
        places = [os.path.join(self.folder, name) for name in ("packed-refs", "reftable", "logs/refs/stash")]
        for folder, _, names in os.walk(os.path.join(self.folder, "refs", "heads")):
            places += [folder, *(os.path.join(folder, name) for name in names)]
        return hash(tuple(stamp_of(look(place)) for place in places))

    def refs(self, *patterns: str) -> dict[str, str]:
        listing = os.fsdecode(self.ask("for-each-ref", "--format=%(refname) %(objectname)", *patterns))
        return dict(line.split(" ") for line in listing.split("\n") if line)

    def tips(self) -> list[list[str]]:
        """Each branch and each stash: its ref, its commit, and a stash's message."""
        refs = self.refs("refs/heads", STASH)
        found = [[name, tip, ""] for name, tip in refs.items() if name != STASH]
        return found + [[STASH, tip, message] for tip, message in (stashes(self.folder) if STASH in refs else [])]

    def keep_output(self, *args: str, stdin: bytes = b"") -> tuple[str, int]:
        """Stream what git prints into the store, once it has read its input. Returns the digest and size."""
        pipe, command = subprocess.PIPE, git.command(self.checkout, *args)
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=git.environment()
        ) as run:
            assert run.stdin and run.stdout
            try:
                run.stdin.write(stdin)
                run.stdin.close()
                kept = self.store.put(run.stdout)
            except BaseException:
                run.kill()
                raise
        if run.returncode:
            raise GitFailed(f"git {args[0]} failed")
        return kept


def in_repository(folder: str) -> list[str]:
    """Git's options for a repository whose checkout may be gone."""
    return [f"--git-dir={folder}", f"--work-tree={folder}"]


def stashes(folder: str) -> list[tuple[str, str]]:
    """Each one's commit and message. The oldest comes first, as they must be put back."""
    listing = git.run(folder, *in_repository(folder), "reflog", "show", "-z", "--format=%H %gs", STASH, "--")
    return [(line.partition(" ")[0], line.partition(" ")[2]) for line in reversed((listing or "").split("\0")) if line]
