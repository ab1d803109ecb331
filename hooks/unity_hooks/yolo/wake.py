"""The asyncRewake hook: sleep until the alarm is due, then hand the model its next task."""

from __future__ import annotations

import os
import time

from unity_core.session import yolo
from unity_core.session.yolo import ALARM
from unity_hooks.event import Event, Reply
from unity_hooks.yolo.alarm import take_alarm

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from unity_core.session import Session

POLL_SECONDS = 0.1
# The hook that sets the alarm starts at the same moment as this one, and has this long.
ALARM_WAIT_SECONDS = 60


def run(event: Event, reply: Reply) -> None:
    session = event.session
    if event.name == "StopFailure" and not event.interactive:
        return
    # Polling never opens the alarm: on Windows an open file cannot be deleted, and the user's prompt would lose.
    alarm = session.path(f"{ALARM}.json")
    _sleep(session, time.time() + ALARM_WAIT_SECONDS, lambda: not os.path.exists(alarm))
    # A later turn may set the alarm anew, so it is read again after each sleep.
    while yolo.is_on(session) and (setting := session.read(ALARM)):
        due = setting.get("due") or 0
        if due > time.time():
            _sleep(session, due, lambda: os.path.exists(alarm))
        elif take_alarm(session) and due:
            from unity_hooks.yolo.orders import next_orders

            reply.wake = next_orders(event)


def _sleep(session: Session, until: float, while_true: Callable[[], bool]) -> None:
    while time.time() < until and yolo.is_on(session) and while_true():
        time.sleep(POLL_SECONDS)
