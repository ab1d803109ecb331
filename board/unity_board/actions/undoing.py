"""Undoing a command, or taking an undo back."""

import hashlib

from unity_board.actions.fields import Fields
from unity_board.board import Board
from unity_board.jobs import Job, JobResult
from unity_core.errors import UnityError
from unity_core.wording import counted
from unity_safety.undo.checkpoints import history, report
from unity_safety.undo.checkpoints.planning import REMOVE, REPLACE, RESTORE, Undo

VERBS = {RESTORE: "bring back", REPLACE: "replace", REMOVE: "remove"}


def _checkpoint(fields: Fields) -> int:
    if not fields["checkpoint"].isdecimal():
        raise UnityError("A checkpoint's id is a number.")
    return int(fields["checkpoint"])


def _fingerprint(planned: Undo) -> str:
    return hashlib.sha256(ascii(planned.steps).encode()).hexdigest()


def _button(planned: Undo) -> str:
    """As in "Bring back 2 items, remove 1 item". Empty if there is nothing to do."""
    actions = [step.action for step in planned.steps]
    parts = [f"{verb} {counted(actions.count(action), 'item')}" for action, verb in VERBS.items() if action in actions]
    return ", ".join(parts).capitalize()


def preview(board: Board, fields: Fields) -> Fields:
    planned = history.preview(board.project, _checkpoint(fields))
    lines = [*report.plan(planned), f"In {planned.loss.folder}"]
    return {"preview": "\n".join(lines), "seen": _fingerprint(planned), "confirm": _button(planned)}


def undo(board: Board, fields: Fields, job: Job) -> JobResult:
    number = _checkpoint(fields)
    if _fingerprint(history.preview(board.project, number)) != fields["seen"]:
        raise UnityError("The files have changed since you looked.", state="No files were changed.")
    done = history.undo(board.project, number)
    return JobResult("\n".join(report.outcome(done)), ok=not done.missing)
