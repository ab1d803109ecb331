"""The text of `unity undo` and `/undo`."""

import time
from collections.abc import Sequence

from unity_core import clients
from unity_core.wording import clip, first_few
from unity_safety.undo.checkpoints.naming import summary
from unity_safety.undo.checkpoints.planning import ONLY_IN_GIT, REMOVE, REPLACE, RESTORE, UNAVAILABLE, Loss, Step, Undo

MAX_STEPS = 40
COMMAND_WIDTH = 100
_DONE = {RESTORE: "restored", REPLACE: "replaced", REMOVE: "removed", UNAVAILABLE: "unavailable"}


def listing(losses: Sequence[Loss], work_root: str) -> list[str]:
    lines = []
    for loss in losses:
        marks = f"  (by {title})" if (title := clients.title_of_other(loss.client)) else ""
        marks += "" if loss.folder == work_root else f"  (in {loss.folder})"
        marks += "  (undone)" if loss.restored else ""
        marks += "  (its list is damaged)" if loss.damaged else ""
        lines.append(f"{loss.id:>4}  {_when(loss)}  {loss.session[:8] or '-':<8}  {_command(loss)}{marks}")
        missing = set(loss.missing)
        if kept := [name for name in loss.files if name not in missing]:
            lines.append(f"      {summary(kept)}")
        if loss.missing:
            lines.append(f"      no copy of {summary(loss.missing)}")
    return lines or ["No command has destroyed anything here."]


def plan(undo: Undo) -> list[str]:
    heading = f"Checkpoint {undo.loss.id}, {_when(undo.loss)}: {_command(undo.loss)}"
    return [heading, *_steps(undo.steps, done=False), *_missing(undo, "Cannot come back")]


def outcome(undo: Undo) -> list[str]:
    start = "Checkpoint"
    if undo.changes_anything:
        start = "Undid part of checkpoint" if undo.missing else "Undid checkpoint"
    lines = [f"{start} {undo.loss.id}: {_command(undo.loss)}", *_steps(undo.steps, done=True)]
    lines += _missing(undo, "Not brought back")
    if any(step.note == ONLY_IN_GIT for step in undo.missing):
        lines.append(f"Git no longer has those here. Clone or fetch them again, then run:  unity undo {undo.loss.id}")
    if undo.saved_as:
        lines.append(f"To take this back:  unity undo {undo.saved_as}")
    return lines


def _missing(undo: Undo, start: str) -> list[str]:
    """All of it, however long the steps are."""
    by_cause: dict[str, list[str]] = {}
    for step in undo.missing:
        by_cause.setdefault(step.note, []).append(step.name)
    return [f"{start}: {summary(names)} ({why})." for why, names in by_cause.items()]


def _steps(steps: list[Step], *, done: bool) -> list[str]:
    # What calls for a second look comes first, where the limit cannot hide it.
    shown = sorted(steps, key=lambda step: (step.action == UNAVAILABLE, step.action == RESTORE, not step.note))[
        :MAX_STEPS
    ]
    lines = [
        f"{_DONE[step.action] if done else step.action:<9} {step.name}" + (f"  ({step.note})" if step.note else "")
        for step in shown
    ]
    return [f"  {line}" for line in first_few(lines, MAX_STEPS, len(steps)) or ["The files are already as they were."]]


def _when(loss: Loss) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(loss.time))


def _command(loss: Loss) -> str:
    return clip(loss.command, COMMAND_WIDTH)
