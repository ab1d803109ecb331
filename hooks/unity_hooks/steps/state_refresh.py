"""Telling the model what changed since it last heard. Whatever is said stays in the history, so silence is the rule."""

from unity_hooks.event import Event, Reply
from unity_hooks.steps import facts
from unity_workflow import usage, yolo

YOLO_IS_ON = "YOLO is on. `unity tasks next` gives the next task."


def tell_news(event: Event, reply: Reply) -> None:
    known = facts.gather(event)
    band, banner = _usage_banner(event)
    # The figures move with every turn; only a change of band is news.
    current = known | ({"cache": band} if band else {})
    if news := facts.news(event, current):
        mode = {"yolo": YOLO_IS_ON if yolo.is_on(event.session) else ""}
        reply.context.append(
            "Unity update\n" + facts.lines(facts.recap(event, known) | mode | news | {"cache": banner})
        )
        if "settings" in news:
            reply.notices += facts.problem_notices(event)
    facts.mark_told(event, current | {facts.RESTORED: ""})


def _usage_banner(event: Event) -> tuple[str, str]:
    counts = event.session.read(usage.STATE) if usage.is_on(event.project) else {}
    last, whole = (usage.hit_ratio(counts.get(key, ())) for key in ("last_turn", "total"))
    if last is None or whole is None:
        return "", ""
    band = usage.warmth(last)
    return band, f"Cache: {band}, {usage.percent(last)} hits in the last turn, {usage.percent(whole)} in this session"
