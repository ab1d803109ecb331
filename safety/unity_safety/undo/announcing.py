"""Saying beforehand what the standing copy does not hold."""

import os

from unity_safety.action import Verdict
from unity_safety.undo.checkpoints.naming import grouped, shown_path, summary
from unity_safety.undo.checkpoints.renewable import DATA
from unity_safety.undo.checkpoints.standing import StandingCopy

# While recent losses leave no room for work of up to this part of the store, each program is asked about.
PART_FOR_SMALL = 10


def what_is_not_copied(standing: StandingCopy, work_root: str, verdict: Verdict) -> str:
    """Tells of it once. Gives the reason for a question, if it calls for one. Call it with the store's lock."""
    store = standing.store

    def named(names: list[str]) -> str:
        return summary([shown_path(standing.path_of(name), work_root) for name in names])

    if due := standing.due():
        return f"time ran out before {named(due)} could be copied, which the next try goes on with"
    unheard = standing.unannounced()
    small = store.max_bytes // PART_FOR_SMALL
    crowded_out = [name for name in standing.crowded_out if name in standing.rows]
    work = [name for name in crowded_out if standing.rows[name].worth < DATA and standing.rows[name].size <= small]
    to_ask = sorted({*work, *set(crowded_out).intersection(unheard)})
    if to_tell := sorted(set(unheard).difference(to_ask)):
        line = (
            f"Unity has no copy of {named(to_tell)}, which git lacks too, so a script could destroy that for good."
            f" It keeps up to {store.megabytes} (undo.max_megabytes), of what it can list and read."
        )
        verdict.notices.append(line)
        verdict.context.append(line)
    if unheard:
        data = [name for name in unheard if name not in standing.rows or standing.rows[name].worth == DATA]
        standing.announced += sorted(set(unheard).difference(data))
        standing.announced += [name.rstrip(os.sep) for name in grouped(data)]
        standing.write()
    return f"{named(to_ask)} cannot be saved, as {store.crowded}" if to_ask else ""
