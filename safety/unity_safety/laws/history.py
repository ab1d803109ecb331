"""Commits that exist already, read from one `git log`, with each file's change as a `Write`."""

from __future__ import annotations

import codecs
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from functools import cached_property
from typing import IO

from unity_core import git, team_files
from unity_core.errors import UnityError
from unity_safety.laws.write import LEAVING, MAX_CHARACTERS, Difference, Write, plain

# Every option is given, so that no setting of git's and no attribute in the change itself can hide a line.
LOG = (
    *("-c", "core.quotePath=false", "log", "--reverse", "--root", "--cc", "--patch", "--text", "--find-renames"),
    *("--unified=0", "--inter-hunk-context=0", "--no-prefix", "--no-color", "--no-ext-diff", "--no-textconv"),
    *("--no-show-signature", "--submodule=short", "--ignore-submodules=none", "--encoding=UTF-8", "--relative"),
    "--format=commit %H %P%n%w(0,1,1)%B",  # Indented, no line of a message looks like one of git's.
)
BLOCK_BYTES = 1024 * 1024
# Git takes a file for binary if its start holds a zero byte.
BINARY_PROBE = 8000
# Lines that were not neighbours must not match a pattern together.
GAP = "\ufffc"
_PIECE_START = re.compile(rb"\n(?=diff --|commit )")


class History:
    """Those of `revisions` in the project at `root`. `branch` is the one that they are on, if that is known."""

    def __init__(self, root: str, revisions: list[str], branch: str | None) -> None:
        self.root = root
        self.revisions = revisions
        self.branch = branch

    @cached_property
    def last_paths(self) -> list[str]:
        """Every file and folder of the project, as the commits leave it."""
        return git.output(self.root, "ls-tree", "-r", "-t", "-z", "--name-only", self.revisions[0]).split("\0")

    def commits(self, stand_in: str) -> Iterator[MadeCommit]:
        """Oldest first. The paths of their writes lie under the folder `stand_in`."""
        # In a repository of several projects, a commit to another is none of this one's business.
        scope = [] if git.checkout_root(self.root) == self.root else ["--full-history", "--simplify-merges", "--", "."]
        command = git.command(self.root, *LOG, *self.revisions, *(scope or ["--"]))
        with (
            tempfile.TemporaryFile() as errors,
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, env=git.environment()) as log,
        ):
            assert log.stdout
            commit = None
            for piece in _pieces(log.stdout):
                if piece.startswith(b"commit "):
                    if commit:
                        yield commit
                    commit = MadeCommit(self, piece.decode(errors="replace"))
                elif commit:
                    commit.take(piece, stand_in)
            if log.wait():
                errors.seek(0)
                raise UnityError(f"git cannot list the commits: {errors.read().decode(errors='replace').strip()}")
            if commit:
                yield commit


def _pieces(output: IO[bytes]) -> Iterator[bytes]:
    """Each commit's heading, and each file's patch. A huge patch loses its middle."""
    held = b""
    while block := output.read(BLOCK_BYTES):
        *whole, held = _PIECE_START.split(held + block)
        yield from whole
        if len(held) > MAX_CHARACTERS:
            held = held[:MAX_CHARACTERS] + held[-100:]
    if held:
        yield held


class MadeCommit:
    """Of a merge, it has only what differs from every parent."""

    def __init__(self, history: History, heading: str) -> None:
        first_line, _, message = heading.partition("\n")
        self.history = history
        self.root = history.root
        self.id, *self.parents = first_line.split()[1:]
        self.message = plain(message.removeprefix(" ").replace("\n ", "\n")).strip()
        self.writes: list[MadeWrite] = []
        self.too_large: list[str] = []  # Files of whose change only the start was read.
        self.in_utf16: list[str] = []  # Git takes these for binary.

    @property
    def is_merge(self) -> bool:
        return len(self.parents) > 1

    def text_of(self, name: str, *, before: bool = False) -> str:
        (content,) = team_files.blobs(self.root, [f"{self.id}{'^' if before else ''}:./{name}"])
        return plain((content or b"")[:MAX_CHARACTERS].decode(errors="replace"))

    def take(self, patch: bytes, stand_in: str) -> None:
        heading, _, hunks = patch.partition(b"\n@@")
        old_name, name = _names(heading)
        is_binary = b"\0" in hunks[:BINARY_PROBE]
        if len(patch) > MAX_CHARACTERS and not is_binary:
            self.too_large.append(name)
        if is_binary and re.search(rb"\n\+(?:\xff\xfe|\0)(?:[ -~]\0){4}", hunks[:BINARY_PROBE]):
            self.in_utf16.append(name)
        text = "" if is_binary else plain(hunks.decode(errors="replace")).removesuffix("\r")
        if old_name != name:
            self._take_move(old_name, name, stand_in)
            if hunks:
                self.writes.append(MadeWrite(self, "edit", name, stand_in, text))
        elif b"\ndeleted file mode " in heading:
            self.writes.append(MadeWrite(self, "delete", name, stand_in, text))
        else:
            kind = "overwrite" if b"\nnew file mode " in heading else "edit"
            self.writes.append(MadeWrite(self, kind, name, stand_in, text))

    def _take_move(self, old_name: str, name: str, stand_in: str) -> None:
        leaving, arriving = MadeWrite(self, "move", old_name, stand_in), MadeWrite(self, "overwrite", name, stand_in)
        leaving.destination, arriving.moved_from = arriving.path, old_name
        self.writes += [leaving, arriving]


def _names(heading: bytes) -> tuple[str, str]:
    """Before the commit, and after it."""
    if moved := re.search(rb"\nrename from (.*)\nrename to (.*)", heading):
        return _unquoted(moved[1]), _unquoted(moved[2])
    _, kind, names = heading.partition(b"\n")[0].split(b" ", 2)
    name = _unquoted(names[: len(names) // 2] if kind == b"--git" else names)
    return name, name


def _unquoted(name: bytes) -> str:
    return os.fsdecode(codecs.escape_decode(name[1:-1])[0] if name.startswith(b'"') else name)


class MadeWrite(Write):
    """`hunks` is its patch from after the first `@@`, or None for either end of a move."""

    def __init__(self, commit: MadeCommit, kind: str, name: str, stand_in: str, hunks: str | None = None) -> None:
        super().__init__(kind, f"{stand_in}/{name}", name, lambda _: "" if kind in LEAVING else commit.text_of(name))
        self.exists = kind != "overwrite"
        self._commit = commit
        self._hunks = hunks
        self._signs = max(len(commit.parents), 1)  # A merge's lines have one for each parent.

    @cached_property
    def difference(self) -> Difference:
        if self._hunks is None:
            arrived = self._commit.text_of(self.moved_from, before=True) if self.moved_from else ""
            return Difference.between("", arrived)
        return Difference(self._lines("-"), self._lines("+"))

    @cached_property
    def reversed_difference(self) -> Difference:
        if self.kind == "move":
            return Difference.between("", self._commit.text_of(self.name, before=True))
        return Difference([], []) if self._hunks is None else Difference(self.difference.new, self.difference.old)

    def _lines(self, sign: str) -> list[str]:
        mark, lines = sign * self._signs, []
        for hunk in (self._hunks or "").replace(f"\n{mark}\ufeff", f"\n{mark}").split("\n@@"):
            if found := [line[self._signs :] for line in hunk.split("\n")[1:] if line.startswith(mark)]:
                lines += [GAP, *found]
        return lines[1:]

    def lines_with(self, text: str) -> Iterator[int]:
        """Where the commit adds or removes this text, by the numbers of the file as it leaves it."""
        first_line = text.strip().partition("\n")[0].strip()
        if self.moved_from and first_line:
            yield from (number for number, line in enumerate(self.difference.new, 1) if first_line in line)
        for hunk in self._hunks.split("\n@@") if self._hunks else ():
            heading, *lines = hunk.split("\n")
            number = int(heading.partition(" +")[2].split()[0].partition(",")[0])
            for line in lines:
                if first_line in line[self._signs :]:
                    yield max(number, 1)
                number += "-" not in line[: self._signs] and not line.startswith("\\")
