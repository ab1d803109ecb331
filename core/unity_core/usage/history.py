"""The usage file. Lines are only ever added, and reading merges those that describe the same thing."""

from __future__ import annotations

import struct

from unity_core import journal
from unity_core.system import locks
from unity_core.usage import COUNTS, FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from unity_core.project import Project

# Session, model, branch and tasks.
Origin = tuple[str, str, str, tuple[str, ...]]
# A request: its origin's number, its time and the four counts. Packed, it takes a third of the memory.
_REQUEST = struct.Struct("<I24s4I")


class Cost:
    """The client's running total for a session, as of `time`."""

    def __init__(self, entry: dict[str, Any]) -> None:
        self.session = str(entry["session"])
        self.time = str(entry["time"])
        self.started = int(entry["started"])
        self.usd = float(entry["usd"])
        self.unknown_price = bool(entry.get("unknown_price"))
        self.models = {str(model): float(used["usd"]) for model, used in entry["models"].items()}
        self.counts = [sum(int(used[name]) for used in entry["models"].values()) for name in COUNTS]


class UsageHistory:
    """Everything recorded for a project, each request once."""

    def __init__(self, project: Project) -> None:
        self.costs: dict[tuple[str, int, float], Cost] = {}
        self.requests_of: dict[str, int] = {}  # By session.
        self._requests: dict[str, bytes] = {}
        self._numbers: dict[Origin, int] = {}
        self._origins: list[Origin] = []
        self._path = project.path(FILE)
        self._offset = 0
        self.read_on()

    def read_on(self) -> None:
        """Take in what the file has gained since it was last read."""
        try:
            with open(self._path, "rb") as file:
                file.seek(self._offset)
                for line in journal.lines_of(file):
                    self.add(journal.parse_line(line))
                    if not line.endswith(b"\n") and len(line) < journal.MAX_LINE_BYTES:
                        break  # It may still be being written.
                    self._offset += len(line)
        except FileNotFoundError:
            pass

    def requests(self) -> Iterator[tuple[Origin, str, list[int]]]:
        """Each one's origin, time and counts."""
        for number, time, *counts in map(_REQUEST.unpack, self._requests.values()):
            yield self._origins[number], time.rstrip(b"\0").decode(), counts

    def add(self, entry: dict[str, Any]) -> bool:
        """Whether the entry said anything new. One of an unknown type, or a damaged one, says nothing."""
        try:
            if entry["type"] == "request":
                return self._add_request(entry)
            if entry["type"] == "cost":
                cost = Cost(entry)
                return self.costs.setdefault((cost.session, cost.started, cost.usd), cost) is cost
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError, struct.error):
            pass
        return False

    def _add_request(self, entry: dict[str, Any]) -> bool:
        origin = (
            str(entry["session"]),
            str(entry.get("model") or ""),
            str(entry.get("branch") or ""),
            tuple(map(str, entry.get("tasks") or ())),
        )
        number = self._numbers.setdefault(origin, len(self._origins))
        if number == len(self._origins):
            self._origins.append(origin)
        counts = [entry[name] for name in COUNTS]
        request = _REQUEST.pack(number, entry["time"].encode("ascii"), *counts)
        earlier = self._requests.setdefault(entry["id"], request)
        if earlier is request:
            self.requests_of[origin[0]] = self.requests_of.get(origin[0], 0) + 1
            return True
        # The first line decides who is credited. If it came from a fork's copy, the original knows the tasks.
        credited, time, *earlier_counts = _REQUEST.unpack(earlier)
        session, _, _, tasks = self._origins[credited]
        if session == origin[0] and origin[3] and not tasks:
            credited = number
        self._requests[entry["id"]] = _REQUEST.pack(credited, time, *map(max, earlier_counts, counts))
        return self._requests[entry["id"]] != earlier


def append(project: Project, entries: list[dict[str, Any]]) -> None:
    with locks.if_possible(project.state_path("usage.lock")):
        journal.append_objects(project.path(FILE), entries)
