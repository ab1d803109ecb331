"""The wake-up that is due.

When a turn ends, one hook decides whether a wake-up is due and leaves that in an alarm file. Another runs in the
background and sleeps on it. Both that one and the user's next prompt try to delete the file, so exactly one wins.
"""

import os
import time
from collections.abc import Callable

from unity_core.session import Session
from unity_workflow import yolo
from unity_workflow.yolo import ALARM

MAX_PAUSE_SECONDS = 3600  # The wake hook's timeout is set just above this.
POLL_SECONDS = 0.1
# The hook that sets the alarm starts at the same moment as the one that waits for it, and has this long.
ALARM_WAIT_SECONDS = 60


def set_alarm(session: Session, due: float | None) -> None:
    """With None, the waiting hook learns that there is nothing to wait for."""
    session.write(ALARM, {"due": due})


def take_alarm(session: Session) -> bool:
    try:
        os.unlink(session.path(f"{ALARM}.json"))
    except FileNotFoundError:
        return False
    return True


def rings(session: Session) -> bool:
    """Sleep until the alarm is due. False if none was set, or if a prompt took it first."""
    # Polling never opens the alarm: on Windows an open file cannot be deleted, and the user's prompt would lose.
    alarm = session.path(f"{ALARM}.json")
    _sleep(session, time.time() + ALARM_WAIT_SECONDS, lambda: not os.path.exists(alarm))
    # A later turn may set the alarm anew, so it is read again after each sleep.
    while yolo.is_on(session) and (setting := session.read(ALARM)):
        due = setting.get("due") or 0
        if due > time.time():
            _sleep(session, due, lambda: os.path.exists(alarm))
        elif take_alarm(session) and due:
            return True
    return False


def _sleep(session: Session, until: float, while_true: Callable[[], bool]) -> None:
    while time.time() < until and yolo.is_on(session) and while_true():
        time.sleep(POLL_SECONDS)
