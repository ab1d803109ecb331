"""Turning the client's running totals into what each run of a session cost.

The client writes a total whenever a session is closed. A resume continues it, and a fork may start from its parent's.
"""

from collections import defaultdict
from collections.abc import Sequence

from unity_workflow.usage.summary import Cost


def spent_in_run(cost: Cost, own_counts: Sequence[int], family: list[Cost]) -> dict[str, float]:
    """Dollars by model that a total added. `family` holds the totals with the same start time."""
    smaller = [other for other in family if other.usd < cost.usd]
    resumed = [other for other in smaller if other.session == cost.session]
    # A fork inherited the largest total that leaves room for the fork's own tokens.
    inherited = [
        other
        for other in smaller
        if all(theirs + own <= whole for theirs, own, whole in zip(other.counts, own_counts, cost.counts, strict=True))
    ]
    # One that was closed without a request has just what it inherited.
    if not any(own_counts) and any(other is not cost and other.usd == cost.usd for other in family):
        return {}
    base = max(resumed or inherited, key=lambda other: sum(other.counts), default=None)
    before = base.models if base else {}
    # The total names a model with its context size, as in "name[1m]"; replies do not.
    spent: dict[str, float] = defaultdict(float)
    for model, usd in cost.models.items():
        spent[model.partition("[")[0]] += usd - before.get(model, 0)
    spent[""] += cost.usd - (base.usd if base else 0) - sum(spent.values())
    return {model: usd for model, usd in spent.items() if usd > 1e-9}
