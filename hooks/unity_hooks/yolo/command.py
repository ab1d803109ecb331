"""`/yolo` and `/sober`. The client sends this event for typed commands only, so the model cannot switch the mode."""

from __future__ import annotations

from unity_core.session import yolo
from unity_hooks.event import Event, Reply

# What each permission mode leaves to a person, unless a rule allows it.
ASKS_FOR = {"default": "edit or command", "manual": "edit or command", "acceptEdits": "command"}
SWITCH = "Shift+Tab changes the mode."


def run(event: Event, reply: Reply) -> None:
    name = event.data.get("command_name")
    if name == "yolo":
        _begin(event)
        hours = event.config.get("yolo.max_hours")
        job = "on that request" if event.session.in_request() else "through the whole ledger"
        reply.notices.append(
            f"YOLO is on for this session. It works {job}, for {hours} hours at most. "
            'Say "stop" or type /sober to end it.'
        )
        if warning := _mode_warning(event):
            reply.notices.append(warning)
    elif name == "sober":
        from unity_hooks.yolo import report

        was_on = yolo.is_on(event.session)
        yolo.turn_off(event.session)
        saved = report.finish(event.session, "You ended it with /sober.") if was_on else ""
        reply.notices.append(f"YOLO is off. {saved}".strip())


def _begin(event: Event) -> None:
    from unity_core.ledger.model import Ledger
    from unity_hooks.yolo import progress, report
    from unity_hooks.yolo.ownership import Ownership

    session = event.session
    goes_on = yolo.is_on(session)
    session.mark_live()
    run = yolo.turn_on(session)
    progress.take_stock(run, Ledger.of(event.project))
    run.save()
    if not goes_on:
        Ownership(session).begin()
        report.begin(session)


def _mode_warning(event: Event) -> str:
    mode = str(event.data.get("permission_mode"))
    if mode == "plan":
        return f"YOLO will stall: in plan mode nothing can be changed until you approve a plan. {SWITCH}"
    if mode == "dontAsk" or (mode in ASKS_FOR and not event.interactive):
        what = ASKS_FOR.get(mode, "edit or command")
        return f"YOLO may stall: in this permission mode, each {what} that no rule allows is refused."
    if mode in ASKS_FOR:
        return f"YOLO will stall at the first {ASKS_FOR[mode]} that no rule allows, as this mode asks. {SWITCH}"
    return ""
