"""The usage file. Lines are only ever added, and reading merges those that describe the same thing."""

from __future__ import annotations

from collections import Counter

from unity_core import journal
from unity_core.usage import COUNTS, FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from unity_core.project import Project

# Session, model, branch and tasks.
Origin = tuple[str, str, str, tuple[str, ...]]
# Its origin, its time and the four counts.
Request = tuple[Origin, str, int, int, int, int]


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


class History:
    """Everything recorded for a project, each request once."""

    def __init__(self, project: Project) -> None:
        self.requests: dict[str, Request] = {}
        self.costs: dict[tuple[str, int, float], Cost] = {}
        self.requests_of: Counter[str] = Counter()  # By session.
        self._origins: dict[Origin, Origin] = {}
        try:
            with open(project.path(FILE), "rb") as file:
                for line in journal.lines_of(file):
                    self.add(journal.parse_line(line))
        except FileNotFoundError:
            pass

    def add(self, entry: dict[str, Any]) -> bool:
        """Whether the entry said anything new. One of an unknown type, or a damaged one, says nothing."""
        try:
            if entry["type"] == "request":
                return self._add_request(entry)
            if entry["type"] == "cost":
                cost = Cost(entry)
                return self.costs.setdefault((cost.session, cost.started, cost.usd), cost) is cost
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
            pass
        return False

    def _add_request(self, entry: dict[str, Any]) -> bool:
        origin = (
            str(entry["session"]),
            str(entry.get("model") or ""),
            str(entry.get("branch") or ""),
            tuple(map(str, entry.get("tasks") or ())),
        )
        request = (
            self._origins.setdefault(origin, origin),
            str(entry["time"]),
            int(entry["input_tokens"]),
            int(entry["cache_creation_input_tokens"]),
            int(entry["cache_read_input_tokens"]),
            int(entry["output_tokens"]),
        )
        earlier = self.requests.setdefault(entry["id"], request)
        if earlier is request:
            self.requests_of[origin[0]] += 1
            return True
        # The first line decides who is credited. If it came from a fork's copy, the original knows the tasks.
        adds_tasks = origin[0] == earlier[0][0] and origin[3] and not earlier[0][3]
        uncached, written, read, output = map(max, earlier[2:], request[2:])
        merged = (request[0] if adds_tasks else earlier[0], earlier[1], uncached, written, read, output)
        self.requests[entry["id"]] = merged
        return merged != earlier


def append(project: Project, entries: list[dict[str, Any]]) -> None:
    with journal.quick_lock(project.state_path("usage.lock")):
        journal.append_objects(project.path(FILE), entries)
