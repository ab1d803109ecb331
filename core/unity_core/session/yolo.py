"""YOLO mode: whether a session is in it, and what that asks of the model."""

from __future__ import annotations

import os

from unity_core import files
from unity_core.session import Session

STATE = "yolo"
FLAG = ".yolo-mode"

TEST_PLAN = "a test plan for the user: what to test, how, the expected result, and how it could fail"
POSTURE = f"""\
YOLO is on for this session: act, verify, report, continue. Decide for yourself instead of asking.
- Cascade: `unity tasks next` gives the lowest tier first (decomposed, minor, major), work in progress first.
- Decompose a minor task before you work on it: `unity tasks add STEP --parent ID`.
- `unity tasks start ID`, do it, verify it, `unity tasks done ID`, `unity tasks archive`.
- Every closed task gets {TEST_PLAN}.
- If a task needs the user: `unity tasks block ID REASON`, then move on.
- End your turn after each minor task, and when a milestone closes. A hook wakes you; schedule nothing.
- The guard and the LAWs hold as always."""


def is_on(session: Session) -> bool:
    """Deleting the flag by hand ends YOLO in every session."""
    return os.path.exists(session.project.path(FLAG)) and _has_state(session)


def posture(session: Session) -> str:
    return POSTURE if is_on(session) else ""


def turn_on(session: Session, state: dict[str, object]) -> None:
    others = _others(session)
    if not os.path.exists(session.project.path(FLAG)):
        for other in others:  # Ended by hand: the new flag must not revive them.
            files.remove(other.path(f"{STATE}.json"))
    session.write(STATE, state)
    files.write_atomic(session.project.path(FLAG), f"{session.id}\n")


def turn_off(session: Session) -> None:
    """The flag stays for any other session that is in YOLO, even one that waits to be resumed."""
    files.remove(session.path(f"{STATE}.json"))
    flag = session.project.path(FLAG)
    if os.path.exists(flag) and (others := _others(session)):
        files.write_atomic(flag, f"{others[0].id}\n")
    else:
        files.remove(flag)


def note_milestone(session: Session, text: str) -> None:
    """A turn's end looks for the milestones that were open at the last one, and this one may be newer."""
    state = session.read(STATE)
    session.write(STATE, state | {"milestones": [*state.get("milestones", ()), text]})


def _has_state(session: Session) -> bool:
    return os.path.exists(session.path(f"{STATE}.json"))


def _others(session: Session) -> list[Session]:
    folder = os.path.dirname(session.folder)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [other for name in names if name != session.id and _has_state(other := Session(session.project, name))]
