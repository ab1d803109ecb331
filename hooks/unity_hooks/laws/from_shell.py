"""A shell command's effects as a `ToolCall`."""

from __future__ import annotations

import os

from unity_core.laws import table
from unity_hooks.laws.call import ToolCall, Write, name_in
from unity_hooks.laws.judge import judge
from unity_hooks.laws.rulings import leave_to_user
from unity_hooks.shell import effects
from unity_hooks.shell.marks import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.event import Event, Reply

OCCASIONS: dict[type[effects.Effect], str] = {
    effects.Stage: table.STAGE,
    effects.Commit: table.COMMIT,
    effects.Merge: table.COMMIT,
    effects.Tag: table.COMMIT,
    effects.PullRequest: table.COMMIT,
    effects.Push: table.PUSH,
    effects.NewTask: table.NEW_TASK,
}


def judge_command(event: Event, reply: Reply) -> None:
    for command in event.trace.of(effects.UnityCommand):
        if command.words[:2] == ["law", "new"] and any(option.startswith("--from") for option in command.options):
            leave_to_user(event, reply, "the set of LAWs")
    judge(call_of(event), reply)


def call_of(event: Event) -> ToolCall:
    trace = event.trace
    call = ToolCall(event, trace.budget)
    call.effects, call.programs = trace.effects, trace.calls
    call.occasions = {OCCASIONS[type(effect)] for effect in trace.effects if type(effect) in OCCASIONS}
    _add_writes(call)
    return call


def _add_writes(call: ToolCall) -> None:
    changes = [effect.change if isinstance(effect, effects.GitFileChange) else effect for effect in call.effects]
    renamed = {
        change.destination
        for change in changes
        if isinstance(change, effects.FileChange) and change.destination
        if name_in(call.project, change.path) and os.path.lexists(change.path) and not change.made_here
    }
    switches: list[effects.Switch] = []
    for effect, change in zip(call.effects, changes, strict=True):
        if isinstance(change, effects.Switch):
            switches = [*switches, change]
        elif isinstance(change, (effects.FileChange, effects.Creation)) and (write := _write(call, change)):
            write.call, write.switches, write.renamed = effect.call, switches, change.path in renamed
            call.add(write)


def _write(call: ToolCall, change: effects.FileChange | effects.Creation) -> Write | None:
    if not is_known(change.path) or not (name := name_in(call.project, change.path)):
        return None
    path = os.path.normpath(change.path)
    if isinstance(change, effects.Creation):
        write = Write("mkdir" if change.is_folder else "touch", path, name, lambda before: before)
        return None if write.exists else write
    if change.kind == "permissions":
        return None
    write = Write(change.kind, path, name, change.text_after)
    write.destination = os.path.normpath(change.destination) if change.destination else ""
    write.fragments = lambda: ["", change.text or ""]
    return write
