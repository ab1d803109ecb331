"""Knowing the user's uncommitted work by its lines, once it is under another name or has come out of a stash."""

import io
import os
from binascii import crc32
from collections.abc import Iterable

from unity_core import git
from unity_core.session import Session
from unity_workflow.yolo.uncommitted import name_in

STATE = "yolo-users-work"
MAX_FILES = 500
MAX_STASHES = 50
MAX_BYTES = 1024 * 1024
MAX_LINES = 200
TELLING_LENGTH = 25  # Two people seldom write the same line of this length.
COPY_SHARE, COPY_LINES = 0.8, 3

# The lines that a version gained or lost, each as a sign, a checksum, and "!" if it is long enough to tell by itself.
Edit = set[str]


class UsersWork:
    """Only checksums are kept, since the lines may be secret."""

    def __init__(self, session: Session, checkout: str) -> None:
        self._session = session
        self._checkout = checkout

    def begin(self) -> None:
        self._session.write(STATE, {"stashes": self._stashes()})

    def note_turn_ended(self) -> None:
        self._update(stashes_after_turn=self._stashes())

    def note_turn_began(self) -> None:
        """A stash that was made between two turns is the user's."""
        state = self._session.read(STATE)
        if new := [each for each in self._stashes() if each not in state.get("stashes_after_turn", [])]:
            self._update(stashes=[*new, *state.get("stashes", [])][:MAX_STASHES])

    def remember(self, paths: list[str]) -> None:
        paths = [path for path in paths if os.path.isfile(path)][:MAX_FILES]
        if not paths:
            return
        files = self._session.read(STATE).get("files", {})
        for path, edit in zip(paths, self._edits(paths), strict=True):
            # Where the user only took lines out, the file is known by those that are left.
            gained = {line for line in edit if line[0] == "+"} or _edit(b"", _content(path))
            files[path] = sorted(gained)[:MAX_LINES]
        self._update(files=dict(list(files.items())[-MAX_FILES:]))

    def found_in(self, paths: list[str]) -> list[str]:
        """Those of the changed files that hold work of the user's."""
        state = self._session.read(STATE)
        sources = [(set(lines), not os.path.lexists(path)) for path, lines in state.get("files", {}).items()]
        stashes = state.get("stashes", [])
        if not paths or not (sources or stashes):
            return []
        return [
            path
            for path, edit, stashed in zip(paths, self._edits(paths), self._stashed(paths, stashes), strict=True)
            if any(_has_much_of(edit, work) for work in stashed)
            or any(_has_much_of(edit, work) if is_gone else _is_copy(edit, work) for work, is_gone in sources)
        ]

    def _update(self, **fields: object) -> None:
        self._session.write(STATE, self._session.read(STATE) | fields)

    def _stashes(self) -> list[str]:
        listed = git.run(self._checkout, "stash", "list", "--format=%H") if self._checkout else ""
        return (listed or "").split()[:MAX_STASHES]

    def _edits(self, paths: list[str]) -> list[Edit]:
        names = [f"HEAD:{name_in(self._checkout, path)}" for path in paths]
        committed = self._blobs(names)
        return [_edit(committed.get(name, b""), _content(path)) for name, path in zip(names, paths, strict=True)]

    def _stashed(self, paths: list[str], stashes: list[str]) -> list[list[Edit]]:
        """For each path, what each stash did to it. Its first parent is its base, and its third has the new files."""
        names = [name_in(self._checkout, path) for path in paths]
        blobs = self._blobs(f"{stash}{part}:{name}" for stash in stashes for name in names for part in ("", "^", "^3"))

        def edit_of(stash: str, name: str) -> Edit:
            before = blobs.get(f"{stash}^:{name}", b"")
            after = blobs.get(f"{stash}:{name}") or blobs.get(f"{stash}^3:{name}", b"")
            return set() if before == after else _edit(before, after)

        return [[edit_of(stash, name) for stash in stashes] for name in names]

    def _blobs(self, names: Iterable[str]) -> dict[str, bytes]:
        """Those that exist, and are small enough to compare."""
        asked = [name for name in names if "\n" not in name]
        if not asked:
            return {}
        answers = git.run(self._checkout, "cat-file", "--batch-check", stdin="\n".join(asked) + "\n") or ""
        ids = {}
        for name, answer in zip(asked, answers.split("\n"), strict=False):
            blob, _, size = answer.partition(" blob ")
            if size.isdecimal() and int(size) <= MAX_BYTES:
                ids[name] = blob
        wanted = list(dict.fromkeys(ids.values()))
        stream = io.BytesIO(git.call(self._checkout, "cat-file", "--batch", stdin="\n".join(wanted).encode()).stdout)
        contents = {blob: stream.read(int(stream.readline().split()[2]) + 1)[:-1] for blob in wanted}
        return {name: contents[blob] for name, blob in ids.items()}


def _content(path: str) -> bytes:
    try:
        if not os.path.isfile(path):
            return b""
        with open(path, "rb") as file:
            return file.read(MAX_BYTES)
    except OSError:
        return b""


def _edit(before: bytes, after: bytes) -> Edit:
    old, new = ({line.strip() for line in text.splitlines()} - {b""} for text in (before, after))
    return {_token("+", line) for line in new - old} | {_token("-", line) for line in old - new}


def _token(sign: str, line: bytes) -> str:
    return f"{sign}{crc32(line):08x}{'!' if len(line) >= TELLING_LENGTH else ''}"


def _has_much_of(edit: Edit, work: Edit) -> bool:
    shared = edit & work
    has_telling_line = any(line[0] == "+" and line[-1] == "!" for line in shared)
    return has_telling_line or (bool(shared) and 2 * len(shared) >= len(work))


def _is_copy(edit: Edit, work: Edit) -> bool:
    """While the user's file is still there, a few of its lines in another prove nothing."""
    return len(edit & work) >= max(COPY_LINES, COPY_SHARE * len(work))
