"""YOLO mode, one step per event.

When a turn ends, `stop` decides whether a wake-up is due and leaves that in an alarm file. `wake` runs in the
background and sleeps on it. Both `wake` and the user's next prompt try to delete the file, so exactly one of them wins.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_core.session import Session

ALARM = "yolo-alarm"


def take_alarm(session: Session) -> bool:
    try:
        os.unlink(session.path(f"{ALARM}.json"))
    except FileNotFoundError:
        return False
    return True
