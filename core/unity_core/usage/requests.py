"""The recorded requests, each once, whatever number of lines describe it."""

from __future__ import annotations

import struct
from binascii import crc32
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from unity_core.client.transcripts import is_loose_agent
from unity_core.usage import prompt_size
from unity_core.usage.lines import counts_of

if TYPE_CHECKING:
    from unity_core.usage.lines import RequestLine

# A request: its origin's number, its reply's mark, its time and the four counts.
_PACKED = struct.Struct("<IQ24s4I")
_UNNAMED = 0
_DIGEST, _POSITION = struct.Struct("<2I"), struct.Struct("<I")
_BUCKETS = 4096

Unpacked = tuple[int, int, bytes, int, int, int, int]


class Origin(NamedTuple):
    """Who is charged for a request."""

    session: str
    model: str
    branch: str
    tasks: tuple[str, ...]


class Requests:
    """Packed in the order that they came, since a dict of a million would take 250 MB.

    A request's key is its id. Further requests with that id add their reply's name to it. `index` has buckets of
    entries, each the digest of a key and that request's position.
    """

    def __init__(
        self, origins: Iterable[Origin] = (), packed: bytearray | None = None, index: dict[int, bytes] | None = None
    ) -> None:
        self.origins = list(origins)
        self.packed = packed or bytearray()
        self.index = index or {}
        self._numbers: dict[object, int] = {origin: number for number, origin in enumerate(self.origins)}

    def __len__(self) -> int:
        return len(self.packed) // _PACKED.size

    def between(self, start: int, end: int) -> Iterator[Unpacked]:
        return _PACKED.iter_unpack(self.packed[start * _PACKED.size : end * _PACKED.size])

    def of_session(self, session: str, since: str) -> Iterator[Unpacked]:
        for request in _PACKED.iter_unpack(self.packed):
            number, _, time, *_ = request
            if self.origins[number].session == session and time.decode() >= since:
                yield request

    def add(self, line: RequestLine) -> int | None:
        """The request's position, if the line said anything new."""
        name = line.get("reply")
        mark = crc32(name.encode("utf-8", "replace")) + 1 if name else _UNNAMED
        request = _PACKED.pack(self._number_of(line), mark, line["time"].encode("ascii"), *counts_of(line))
        end = len(self.packed) // _PACKED.size
        position = self._position(str(line["id"]), if_new=end)
        if position != end and not self._same(self.packed[_place(position)], request):
            position = self._position(f"{line['id']} {name}", if_new=end)
        if position == end:
            self.packed += request
            return position
        earlier = self.packed[_place(position)]
        self.packed[_place(position)] = merged = self._merged(earlier, request)
        return None if merged == earlier else position

    def _position(self, key: str, if_new: int) -> int:
        data = key.encode("utf-8", "replace")
        # Together these are 64 bits, and unlike hashlib they cost nothing to import.
        digest = _DIGEST.pack(forwards := crc32(data), crc32(data[::-1]))
        entries = self.index.get(forwards % _BUCKETS, b"")
        if (found := entries.find(digest)) >= 0:
            return int(_POSITION.unpack_from(entries, found + _DIGEST.size)[0])
        self.index[forwards % _BUCKETS] = entries + digest + _POSITION.pack(if_new)
        return if_new

    def _number_of(self, line: RequestLine) -> int:
        fields = (line["session"], line.get("model") or "", line.get("branch") or "", tuple(line.get("tasks") or ()))
        if (number := self._numbers.get(fields)) is None:
            session, model, branch, tasks = fields
            number = self._numbers[fields] = len(self.origins)
            self.origins.append(Origin(str(session), str(model), str(branch), tuple(map(str, tasks))))
        return number

    def _same(self, earlier: bytearray, later: bytes) -> bool:
        """Whether two requests with one id are one."""
        number, mark, time, *counts = _PACKED.unpack(earlier)
        later_number, later_mark, later_time, *later_counts = _PACKED.unpack(later)
        if later_mark in (mark, _UNNAMED):
            return True
        if mark != _UNNAMED:
            return False
        # Recorded without a name, and now read again from its transcript. It cannot have been recorded beforehand.
        same_session = self.origins[number].session == self.origins[later_number].session
        if same_session and later_time <= time:
            return True
        return prompt_size(counts) == prompt_size(later_counts)

    def _merged(self, earlier: bytearray, later: bytes) -> bytes:
        number, mark, time, *counts = _PACKED.unpack(earlier)
        later_number, later_mark, _, *later_counts = _PACKED.unpack(later)
        if mark == _UNNAMED != later_mark and prompt_size(counts) != prompt_size(later_counts):
            counts = later_counts  # They were the largest of several requests, which are now told apart.
        if _knows_better(self.origins[later_number], self.origins[number]):
            number = later_number
        return _PACKED.pack(number, mark or later_mark, time, *map(max, counts, later_counts))


def _place(position: int) -> slice:
    return slice(position * _PACKED.size, (position + 1) * _PACKED.size)


def _knows_better(later: Origin, first: Origin) -> bool:
    """The first line decides who is charged, unless it came from a fork's copy or named a subagent as the session."""
    if later.session == first.session:
        return bool(later.tasks) and not first.tasks
    return is_loose_agent(first.session)
