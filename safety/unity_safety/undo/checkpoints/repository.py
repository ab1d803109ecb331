"""What checkpoints ask git. Nothing here changes a repository."""

import os
import subprocess
from collections.abc import Iterator

from unity_core import git, worktree
from unity_core.errors import UnityError
from unity_core.files import read_text
from unity_core.paths import is_within
from unity_core.worktree import look, stamp_of
from unity_safety.undo.checkpoints.entries import COMMITTED, Entry
from unity_safety.undo.checkpoints.store import CannotSave, Store

# A command line has a limit; past this many paths, git is asked about the folder that holds them all.
MAX_PATHSPECS = 200


class GitFailed(CannotSave):
    pass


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

    def blobs(self, paths: list[str]) -> dict[str, str]:
        """The id of each file that HEAD has at or below the paths."""
        found = {}
        for start in range(0, len(paths), MAX_PATHSPECS):
            pathspecs = self.pathspecs(paths[start : start + MAX_PATHSPECS])
            for line in self.ask("ls-tree", "-r", "-z", "HEAD", "--", *pathspecs, fine=128).split(b"\0")[:-1]:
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

    def unreported(self, pathspecs: list[str]) -> list[str]:
        """Tracked files whose edits `git status` may not show: it is told not to look, or a filter strips them."""
        listing = b"\0" + self.ask("ls-files", "-v", "-z", "--", *pathspecs)
        paths = [self._path(name) for tag in (b"h", b"S", b"s") for name in _tagged(listing, tag)]
        if b".gitattributes\0" in listing or os.path.exists(os.path.join(self.checkout, ".gitattributes")):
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

    def replaced_by(self, revision: str, pathspecs: list[str]) -> list[str]:
        """The files of HEAD that a revision lacks, or has otherwise."""
        options = ("-r", "--name-only", "-z", "--no-renames", "--diff-filter=DMT", "--end-of-options")
        return self._paths(self.ask("diff-tree", *options, "HEAD", revision, "--", *pathspecs, fine=128))

    def new_in(self, revision: str, pathspecs: list[str]) -> list[str]:
        """The files of a revision that are not tracked here."""
        options = ("--cached", "--name-only", "-z", "--no-renames", "--diff-filter=D", "--end-of-options")
        return self._paths(self.ask("diff-index", *options, revision, "--", *pathspecs, fine=128))

    def submodules(self) -> list[str]:
        """Those that are checked out."""
        if not os.path.isfile(os.path.join(self.checkout, ".gitmodules")):
            return []
        found = self.ask("config", "-z", "--file", ".gitmodules", "--get-regexp", r"\.path$", fine=1)
        paths = [self._path(setting.partition(b"\n")[2]) for setting in found.split(b"\0") if setting]
        inside = [path for path in paths if path != self.checkout and is_within(path, self.checkout)]
        return [path for path in inside if os.path.exists(os.path.join(path, ".git")) and not os.path.islink(path)]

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


def _tagged(listing: bytes, tag: bytes) -> Iterator[bytes]:
    """Without splitting it all: a large checkout's listing would take more memory than a hook may."""
    start = 0
    while (start := listing.find(b"\0" + tag + b" ", start) + 1) > 0:
        yield listing[start + 2 : listing.index(b"\0", start)]
