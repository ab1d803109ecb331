"""YOLO at each turn's start and end. Its code loads only for a session that is in it."""

import os

from unity_hooks.event import Event, Reply
from unity_workflow import yolo


def at_prompt(event: Event, reply: Reply) -> None:
    if yolo.is_on(event.session):
        from unity_workflow.yolo import turns

        turns.at_prompt(event.session, event.user_prompt, reply)


def at_stop(event: Event, reply: Reply) -> None:
    if yolo.is_on(event.session) and not reply.decision:  # Else the check has sent the model back.
        from unity_workflow.yolo import turns

        turns.at_stop(event, reply, awaits_subagents=event.awaits_subagents)


def at_early_stop(event: Event, reply: Reply) -> None:
    if yolo.is_on(event.session):
        from unity_workflow.yolo import cut_short

        if event.name == "Interrupt":
            cut_short.by_user(event.session)
        else:
            # A headless client exits at once, and no hook can keep it.
            cut_short.by_error(event, event.error, may_try_again=event.error_will_pass and event.interactive)


def at_question(event: Event, reply: Reply) -> None:
    if yolo.is_on(event.session):
        from unity_workflow.yolo import news

        news.tell(event.session, "stalled: it waits for your answer.")


def at_session_end(event: Event, reply: Reply) -> None:
    if yolo.is_on(event.session):
        from unity_workflow.yolo import turns

        turns.at_session_end(event.session, may_be_resumed=event.may_be_resumed)


def wake(event: Event, reply: Reply) -> None:
    """Sleep until the alarm is due, then hand the model its next task."""
    if yolo.is_on(event.session) and (event.interactive or event.name != "StopFailure"):
        from unity_workflow.yolo import alarm

        if alarm.rings(event.session):
            from unity_workflow.yolo import orders

            reply.wake = orders.next_orders(event)


def keep_report(event: Event, reply: Reply) -> None:
    """After each turn, so that a run that is killed has a report too."""
    if os.path.exists(event.session.path(f"{yolo.LOGBOOK}.json")):
        from unity_workflow.yolo import report

        if event.name == "UserPromptSubmit":
            if event.user_prompt:
                report.close_if_ended(event.session)
        else:
            report.update(event, reply, event.last_reply if event.name == "Stop" else None)
