"""YOLO mode: whether a session is in it, how its run stands, and what that asks of the model."""

import os
import time

from unity_core import files
from unity_core.errors import UnityError
from unity_core.project import YOLO_FLAG
from unity_core.session import HOUR, Session

STATE = "yolo"
ALARM = "yolo-alarm"
LOGBOOK = "yolo-logbook"
OFF, RUNNING, PAUSED, STALLED = "off", "running", "paused", "stalled"
# How late a wake-up may be before it counts as lost.
OVERDUE_SECONDS = 60

TEST_PLAN = "a test plan for the user: what to test, how, the expected result, and how it could fail"
MESSAGE = "TEXT is the commit message. Say what changed, in the style of `git log --format=%s -10`."
INSTRUCTIONS = f"""\
YOLO is on for this session: act, verify, report, continue. Decide for yourself instead of asking.
- `unity tasks next` gives your own tasks first, then the lowest tier (decomposed, minor, major).
- Split a task only if it takes several edits and checks: `unity tasks add STEP --parent ID`.
- `unity tasks start ID`, do it, verify it, `unity tasks done ID --message TEXT`.
- {MESSAGE} Then `unity tasks archive`.
- `done` says whether it committed your changes. Leave committing to it, and never push.
- The reply that ends your turn gives each closed task {TEST_PLAN}.
- If a task needs the user: `unity tasks block ID REASON`, then move on.
- End your turn after each minor task, and when a milestone closes. A hook wakes you; schedule nothing.
- The guard and the LAWs hold as always."""


class Run:
    """One session's YOLO, from `/yolo` to its end."""

    def __init__(self, session: Session) -> None:
        state = session.read(STATE)
        self.session = session
        self.started: float = state.get("started") or time.time()
        self.continuations: int = state.get("continuations", 0)
        self.idle_turns: int = state.get("idle_turns", 0)
        self.failures: int = state.get("failures", 0)  # API errors in a row.
        self.fingerprint: str = state.get("fingerprint", "")  # Of the work, as the last turn left it.
        self.milestones: list[str] = state.get("milestones", [])  # Checksums of those that were open then.
        self.paused: bool = state.get("paused", False)
        self.stall: str = state.get("stall", "")  # Why nothing is moving.

    def save(self) -> None:
        self.session.write(STATE, {name: value for name, value in vars(self).items() if name != "session"})

    def seconds_left(self) -> float:
        from unity_workflow.config import load_config

        return self.started + float(load_config(self.session.project).get("yolo.max_hours")) * HOUR - time.time()


class YoloStatus:
    def __init__(self, state: str, reason: str = "") -> None:
        self.state = state
        self.reason = reason


def is_on(session: Session) -> bool:
    """Deleting the flag by hand ends YOLO in every session."""
    return session.project.has_yolo_flag and _has_state(session)


def status(session: Session) -> YoloStatus:
    """RUNNING only if the work will go on with nobody there."""
    if not is_on(session):
        return YoloStatus(OFF)
    run = Run(session)
    due = session.read(ALARM).get("due")
    if not session.is_live():
        return YoloStatus(STALLED, "its session has ended")
    if due and time.time() > due + OVERDUE_SECONDS:
        return YoloStatus(STALLED, "no wake-up came")
    if run.stall:
        return YoloStatus(STALLED, run.stall)
    if run.paused:
        return YoloStatus(PAUSED, "a milestone is closed")
    question = _open_question(session)
    return YoloStatus(STALLED, question) if question else YoloStatus(RUNNING)


def _open_question(session: Session) -> str:
    """What the client waits for a person to answer. Loading `live` would double the status line's time."""
    from unity_core.claude.folders import client_config_dir

    pid = session.read("presence").get("pid")
    own_file = files.read_text(os.path.join(client_config_dir(), "sessions", f"{pid}.json"))
    if own_file and "waiting" not in own_file:
        return ""

    from unity_core.claude import live

    client = live.sessions().get(session.id)
    return client.waiting_for if client and client.state == "waiting" else ""


def instructions(session: Session) -> str:
    return INSTRUCTIONS if is_on(session) else ""


def require_time_left(session: Session) -> None:
    """A turn that never ends meets no hook that could end the run."""
    if is_on(session) and Run(session).seconds_left() <= 0:
        raise UnityError("YOLO's time is up (yolo.max_hours).", fix="Start no further task: report, and end your turn.")


def turn_on(session: Session) -> Run:
    if not session.project.has_yolo_flag:
        for other in others(session):  # Ended by hand: the new flag must not revive them.
            files.remove(other.path(f"{STATE}.json"))
    for name in (STATE, ALARM):
        files.remove(session.path(f"{name}.json"))
    run = Run(session)
    run.save()
    files.write_atomic(session.project.path(YOLO_FLAG), f"{session.id}\n")
    return run


def turn_off(session: Session) -> None:
    """The flag stays for any other session that is in YOLO, even one that waits to be resumed."""
    files.remove(session.path(f"{STATE}.json"))
    flag = session.project.path(YOLO_FLAG)
    if os.path.exists(flag) and (remaining := others(session)):
        files.write_atomic(flag, f"{remaining[0].id}\n")
    else:
        files.remove(flag)


def _has_state(session: Session) -> bool:
    return os.path.exists(session.path(f"{STATE}.json"))


def others(session: Session) -> list[Session]:
    """The other sessions that are in YOLO."""
    folder = os.path.dirname(session.folder)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [other for name in names if name != session.id and _has_state(other := Session(session.project, name))]
