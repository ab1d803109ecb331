"""Summing usage into rows, as `unity usage` and the board show them."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import date

from unity_workflow.usage import COUNTS, hit_ratio
from unity_workflow.usage.dollars import spent_in_run
from unity_workflow.usage.summary import Cost, Origin, Span, Summary, local_day, totals_by_session

GROUPINGS = ("day", "session", "model", "branch", "task", "project")


class Total:
    """One row's figures. `unpriced` counts the requests that no dollars cover yet."""

    def __init__(self) -> None:
        self.requests = 0
        self.counts = [0] * len(COUNTS)
        self.usd: float | None = None
        self.estimated = False
        self.unpriced = 0

    @property
    def tokens(self) -> int:
        return sum(self.counts)

    @property
    def hit_ratio(self) -> float | None:
        return hit_ratio(self.counts)

    def add_tokens(self, requests: int, counts: list[int], priced: bool) -> None:
        self.requests += requests
        self.counts = [before + added for before, added in zip(self.counts, counts, strict=True)]
        if not priced:
            self.unpriced += requests

    def add_dollars(self, usd: float, estimated: bool) -> None:
        self.usd = (self.usd or 0) + usd
        self.estimated |= estimated

    def counts_as_json(self) -> dict[str, int]:
        return {"requests": self.requests, **dict(zip(COUNTS, self.counts, strict=True))}

    def rest_as_json(self) -> dict[str, object]:
        return {
            "cache_hit_ratio": self.hit_ratio,
            "cost_usd": None if self.usd is None else round(self.usd, 8),
            "cost_estimated": self.estimated,
            "unpriced_requests": self.unpriced,
        }


class UsageReport:
    """The usage of some projects, each given by its folder. The rows add up to `whole`."""

    def __init__(self, summaries: Mapping[str, Summary], by: str = "day", since: date | None = None) -> None:
        self.by = by
        self.since = since.isoformat() if since else ""
        self.whole = Total()
        self._rows: dict[str, Total] = defaultdict(Total)
        self._homes = _homes(summaries)
        spans, costs = [], []
        for project, summary in summaries.items():
            spans += [span for span in summary.spans if self._homes[span.origin.session] == project]
            costs += [cost for cost in summary.costs if self._homes[cost.session] == project]
        self._add(spans, costs)
        if by == "day":
            self.rows = dict(sorted(self._rows.items()))
        else:
            self.rows = dict(sorted(self._rows.items(), key=lambda row: (-row[1].tokens, row[0])))

    def as_json(self) -> dict[str, object]:
        return {
            "totals": self.whole.counts_as_json(),
            **self.whole.rest_as_json(),
            "by": self.by,
            "since": self.since or None,
            "rows": [{"key": key, **row.counts_as_json(), **row.rest_as_json()} for key, row in self.rows.items()],
        }

    def _add(self, spans: list[Span], costs: list[Cost]) -> None:
        totals = totals_by_session(costs)
        runs = defaultdict(list)
        for span in spans:
            runs[span.origin.session, span.run].append(span)
            self._add_tokens(span, priced=span.run < len(totals.get(span.origin.session, ())))
        families = defaultdict(list)
        for cost in costs:
            families[cost.started].append(cost)
        for session, own_totals in totals.items():
            for number, cost in enumerate(own_totals):
                run = runs[session, number]
                own_counts = [sum(span.counts[field] for span in run) for field in range(len(COUNTS))]
                for model, usd in spent_in_run(cost, own_counts, families[cost.started]).items():
                    self._add_dollars(cost, model, usd, run)

    def _keys(self, origin: Origin, day: str) -> tuple[str, ...]:
        """The rows that share a span: several, if several tasks were in progress, and none before `since`."""
        if day < self.since:
            return ()
        keys = {
            "day": (day,),
            "session": (origin.session,),
            "model": (origin.model,),
            "branch": (origin.branch,),
            "task": origin.tasks,
            "project": (self._homes[origin.session],),
        }[self.by]
        return keys if any(keys) else (f"(no {self.by})",)

    def _add_tokens(self, span: Span, priced: bool) -> None:
        keys = self._keys(span.origin, span.day)
        if keys:
            self.whole.add_tokens(span.requests, span.counts, priced)
        for position, key in enumerate(keys):
            requests, *counts = (_share(amount, len(keys), position) for amount in (span.requests, *span.counts))
            self._rows[key].add_tokens(requests, counts, priced)

    def _add_dollars(self, cost: Cost, model: str, usd: float, run: list[Span]) -> None:
        """Share what one run spent on one model among its rows, by their tokens. With one row that is exact."""
        payers = [span for span in run if span.origin.model == model] or run
        if not payers:  # The client logged none of the run's requests.
            origin = Origin(cost.session, model, "", ())
            payers = [Span(origin, 0, local_day(cost.time), cost.time, cost.time, 0, [])]
        weights: dict[str, float] = defaultdict(float)
        left_out = 0.0
        for span in payers:
            weight = max(1, sum(span.counts))
            keys = self._keys(span.origin._replace(model=model or span.origin.model), span.day)
            for key in keys:
                weights[key] += weight / len(keys)
            if not keys:
                left_out += weight
        whole = sum(weights.values()) + left_out
        is_shared = len(weights) > 1 or left_out > 0
        for key, key_weight in weights.items():
            self._rows[key].add_dollars(usd * key_weight / whole, is_shared or cost.unknown_price)
            self.whole.add_dollars(usd * key_weight / whole, left_out > 0 or cost.unknown_price)


def _share(amount: int, parts: int, position: int) -> int:
    """Whole shares that add up to the amount: the first ones take the remainder."""
    each, remainder = divmod(amount, parts)
    return each + 1 if position < remainder else each


def _homes(summaries: Mapping[str, Summary]) -> dict[str, str]:
    """Each session's project. A project that was copied holds the same sessions, and the fuller record counts."""
    held: dict[str, Counter[str]] = defaultdict(Counter)
    for project, summary in summaries.items():
        for span in summary.spans:
            held[span.origin.session][project] += span.requests
        for cost in summary.costs:
            held[cost.session][project] += 1
    return {session: max(projects, key=projects.__getitem__) for session, projects in held.items()}
