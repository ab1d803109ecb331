"""The wake-up that is due.

When a turn ends, `stop` decides whether a wake-up is due and leaves that in an alarm file. `wake` runs in the
background and sleeps on it. Both `wake` and the user's next prompt try to delete the file, so exactly one of them wins.
"""

from __future__ import annotations

import os

from unity_core.session.yolo import ALARM

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_core.session import Session

MAX_PAUSE_SECONDS = 3600  # The wake hook's timeout is set just above this.


def set_alarm(session: Session, due: float | None) -> None:
    """With None, the waiting hook learns that there is nothing to wait for."""
    session.write(ALARM, {"due": due})


def take_alarm(session: Session) -> bool:
    try:
        os.unlink(session.path(f"{ALARM}.json"))
    except FileNotFoundError:
        return False
    return True


def how_to_start_again(session: Session) -> str:
    if session.in_request():
        return "Type /yolo with your request to start again: alone, it works through the whole ledger."
    return "Type /yolo to start again."
