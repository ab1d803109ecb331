"""The recorded requests, each once, whatever number of lines describe it."""

from __future__ import annotations

import struct
from binascii import crc32
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from unity_core.client.transcripts import is_loose_agent
from unity_core.usage import prompt_size
from unity_core.usage.lines import counts_of

if TYPE_CHECKING:
    from unity_core.usage.lines import RequestLine

# A request: its origin's number, its reply's mark, its time and the four counts. Packing saves most of the memory.
_PACKED = struct.Struct("<IQ24s4I")
_UNNAMED = 0


class Origin(NamedTuple):
    """Who is charged for a request."""

    session: str
    model: str
    branch: str
    tasks: tuple[str, ...]


class Requests:
    """A request's key is its id. Further requests with that id add their reply's name to it."""

    def __init__(self, origins: Iterable[Origin] = (), load: Callable[[], dict[str, bytes]] = dict) -> None:
        self.origins = list(origins)
        self._load = load
        self._numbers: dict[object, int] = {origin: number for number, origin in enumerate(self.origins)}

    @cached_property
    def packed(self) -> dict[str, bytes]:
        """Loaded late: a report on an unchanged file needs only the sums."""
        packed, self._load = self._load(), dict
        return packed

    def unpacked(self, keys: Iterable[str]) -> Iterator[tuple[int, int, bytes, int, int, int, int]]:
        return map(_PACKED.unpack, map(self.packed.__getitem__, keys))

    def keys_of(self, session: str, since: str) -> Iterator[str]:
        for key, (number, _, time, *_) in zip(self.packed, self.unpacked(self.packed), strict=True):
            if self.origins[number].session == session and time.decode() >= since:
                yield key

    def add(self, line: RequestLine) -> str | None:
        """The request's key, if the line said anything new."""
        key, name = str(line["id"]), line.get("reply")
        mark = crc32(name.encode("utf-8", "replace")) + 1 if name else _UNNAMED
        request = _PACKED.pack(self._number_of(line), mark, line["time"].encode("ascii"), *counts_of(line))
        earlier = self.packed.setdefault(key, request)
        if earlier is not request and not self._same(earlier, request):
            key = f"{key} {name}"
            earlier = self.packed.setdefault(key, request)
        if earlier is not request:
            self.packed[key] = self._merged(earlier, request)
            if self.packed[key] == earlier:
                return None
        return key

    def _number_of(self, line: RequestLine) -> int:
        fields = (line["session"], line.get("model") or "", line.get("branch") or "", tuple(line.get("tasks") or ()))
        if (number := self._numbers.get(fields)) is None:
            session, model, branch, tasks = fields
            number = self._numbers[fields] = len(self.origins)
            self.origins.append(Origin(str(session), str(model), str(branch), tuple(map(str, tasks))))
        return number

    def _same(self, earlier: bytes, later: bytes) -> bool:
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

    def _merged(self, earlier: bytes, later: bytes) -> bytes:
        number, mark, time, *counts = _PACKED.unpack(earlier)
        later_number, later_mark, _, *later_counts = _PACKED.unpack(later)
        if mark == _UNNAMED != later_mark and prompt_size(counts) != prompt_size(later_counts):
            counts = later_counts  # They were the largest of several requests, which are now told apart.
        if _knows_better(self.origins[later_number], self.origins[number]):
            number = later_number
        return _PACKED.pack(number, mark or later_mark, time, *map(max, counts, later_counts))


def _knows_better(later: Origin, first: Origin) -> bool:
    """The first line decides who is charged, unless it came from a fork's copy or named a subagent as the session."""
    if later.session == first.session:
        return bool(later.tasks) and not first.tasks
    return is_loose_agent(first.session)
