"""The asyncRewake Stop hook: sleep until the alarm is due, then hand the model its next task."""

from __future__ import annotations

import time

from unity_core import yolo
from unity_hooks.event import Event, Reply
from unity_hooks.yolo import ALARM, take_alarm

POLL_SECONDS = 0.1
# The step that sets the alarm starts at the same moment as this one, and may have to wait for git.
ALARM_WAIT_SECONDS = 30


def run(event: Event, reply: Reply) -> None:
    session = event.session
    give_up = time.monotonic() + ALARM_WAIT_SECONDS
    while yolo.is_on(session):
        if alarm := session.read(ALARM):
            give_up = 0
            if (alarm.get("due") or 0) <= time.time():
                if take_alarm(session) and alarm.get("due"):
                    from unity_hooks.yolo.orders import next_orders

                    reply.wake = next_orders(event)
                return
        elif time.monotonic() > give_up:
            return
        time.sleep(POLL_SECONDS)
