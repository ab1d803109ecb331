"""`/yolo` and `/sober`."""

from unity_core.session import Session
from unity_safety.action import Actor
from unity_workflow import yolo
from unity_workflow.ledger.model import Ledger
from unity_workflow.yolo import progress, report
from unity_workflow.yolo.ownership import Ownership

# What each permission mode leaves to a person, unless a rule allows it.
ASKS_FOR = {"default": "edit or command", "manual": "edit or command", "acceptEdits": "command"}
SWITCH = "Shift+Tab changes the mode."


def turn_on(actor: Actor) -> str:
    """Gives what to tell the user."""
    session = actor.session
    goes_on = yolo.is_on(session)
    session.mark_live()
    run = yolo.turn_on(session)
    progress.take_stock(run, Ledger.of(actor.project))
    run.save()
    if not goes_on:
        Ownership(session).begin()
        report.begin(session)
    job = "on that request" if session.in_request() else "through the whole ledger"
    return (
        f"YOLO is on for this session. It works {job}, for {actor.config.get('yolo.max_hours')} hours at most. "
        'Say "stop" or type /sober to end it.'
    )


def turn_off(session: Session) -> str:
    was_on = yolo.is_on(session)
    yolo.turn_off(session)
    saved = report.finish(session, "You ended it with /sober.") if was_on else ""
    return f"YOLO is off. {saved}".strip()


def stall_warning(mode: str, *, interactive: bool) -> str:
    """`mode` is the client's permission mode."""
    if mode == "plan":
        return f"YOLO will stall: in plan mode nothing can be changed until you approve a plan. {SWITCH}"
    if mode == "dontAsk" or (mode in ASKS_FOR and not interactive):
        what = ASKS_FOR.get(mode, "edit or command")
        return f"YOLO may stall: in this permission mode, each {what} that no rule allows is refused."
    if mode in ASKS_FOR:
        return f"YOLO will stall at the first {ASKS_FOR[mode]} that no rule allows, as this mode asks. {SWITCH}"
    return ""
