"""The text of `unity undo` and `/undo`."""

import time
from collections.abc import Sequence

from unity_core.wording import clip, first_few, listed
from unity_safety.undo.checkpoints.planning import REMOVE, REPLACE, RESTORE, UNAVAILABLE, Loss, Step, Undo

MAX_STEPS = 40
MAX_FILES = 5
COMMAND_WIDTH = 100
_DONE = {RESTORE: "restored", REPLACE: "replaced", REMOVE: "removed", UNAVAILABLE: "unavailable"}


def listing(losses: Sequence[Loss], work_root: str) -> list[str]:
    lines = []
    for loss in losses:
        marks = "" if loss.folder == work_root else f"  (in {loss.folder})"
        marks += "  (undone)" if loss.restored else ""
        lines.append(f"{loss.id:>4}  {_when(loss)}  {loss.session[:8] or '-':<8}  {_command(loss)}{marks}")
        lines.append(f"      {listed(loss.files, MAX_FILES)}")
    return lines or ["No command has destroyed anything here."]


def plan(undo: Undo) -> list[str]:
    heading = f"Checkpoint {undo.loss.id}, {_when(undo.loss)}: {_command(undo.loss)}"
    return [heading, *_steps(undo.steps, done=False)]


def outcome(undo: Undo) -> list[str]:
    changed = any(step.action != UNAVAILABLE for step in undo.steps)
    lines = [f"{'Undid checkpoint' if changed else 'Checkpoint'} {undo.loss.id}: {_command(undo.loss)}"]
    lines += _steps(undo.steps, done=True)
    if any(step.action == UNAVAILABLE and "git" in step.note for step in undo.steps):
        lines.append(f"Git no longer has those here. Clone or fetch them again, then run:  unity undo {undo.loss.id}")
    if undo.saved_as:
        lines.append(f"To take this back:  unity undo {undo.saved_as}")
    return lines


def _steps(steps: list[Step], *, done: bool) -> list[str]:
    # What calls for a second look comes first, where the limit cannot hide it.
    shown = sorted(steps, key=lambda step: (step.action == RESTORE, not step.note))[:MAX_STEPS]
    lines = [
        f"{_DONE[step.action] if done else step.action:<9} {step.name}" + (f"  ({step.note})" if step.note else "")
        for step in shown
    ]
    return [f"  {line}" for line in first_few(lines, MAX_STEPS, len(steps)) or ["The files are already as they were."]]


def _when(loss: Loss) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(loss.time))


def _command(loss: Loss) -> str:
    return clip(loss.command, COMMAND_WIDTH)
