"""A shell command's effects as a `ToolCall`."""

import os
from collections.abc import Iterator

from unity_safety.action import Action, Verdict
from unity_safety.laws import Occasion
from unity_safety.laws.call import ToolCall, files_under, name_in
from unity_safety.laws.judge import hold_to_laws
from unity_safety.laws.rulings import leave_to_user
from unity_safety.laws.write import Write, text_of
from unity_shell import effects
from unity_shell.marks import SOME, is_known

OCCASIONS: dict[type[effects.Effect], str] = {
    effects.Stage: Occasion.STAGE,
    effects.Commit: Occasion.COMMIT,
    effects.Merge: Occasion.COMMIT,
    effects.Tag: Occasion.COMMIT,
    effects.PullRequest: Occasion.COMMIT,
    effects.Push: Occasion.PUSH,
    effects.NewTask: Occasion.NEW_TASK,
}
MAX_CARRIED = 200  # Of the files in a folder that is copied or moved.


class _Moves:
    """Where the text of a file that is moved or copied comes from."""

    def __init__(self, changes: list[effects.FileChange]) -> None:
        # The disk does not tell what these will hold.
        self.rewritten = {change.path for change in changes if change.kind in ("overwrite", "append", "edit")}
        moved = [change for change in changes if change.destination and not change.made_here]
        self.origins = {change.destination: change.path for change in moved if os.path.lexists(change.path)}


def judge_command(action: Action, verdict: Verdict) -> None:
    for command in action.trace.of(effects.UnityCommand):
        if command.words[:2] == ["law", "new"] and any(option.startswith("--from") for option in command.options):
            leave_to_user(action, verdict, "the set of LAWs")
    call = call_of(action)
    if Occasion.COMMIT in call.occasions:
        from unity_safety.laws import messages

        messages.ask_about_waivers(call, verdict)
    hold_to_laws(call, verdict)


def call_of(action: Action) -> ToolCall:
    trace = action.trace
    call = ToolCall(action, trace.budget)
    call.effects, call.programs = trace.effects, trace.calls
    call.occasions = {OCCASIONS[type(effect)] for effect in trace.effects if type(effect) in OCCASIONS}

    changes = [effect.change if isinstance(effect, effects.GitFileChange) else effect for effect in trace.effects]
    moves = _Moves([change for change in changes if isinstance(change, effects.FileChange)])
    switches: list[effects.Switch] = []
    for effect, change in zip(trace.effects, changes, strict=True):
        if isinstance(change, effects.Switch):
            switches = [*switches, change]
        elif isinstance(change, effects.FileChange) and _edits_search_results(call, change):
            call.searches.append(change)
        for write in _writes(call, change, moves):
            if write.name:
                write.call, write.switches = effect.call, switches
                call.add(write)
    if call.searches:
        from unity_safety.laws import searches

        if searches.may_leave_files_out(call):
            call.searches = []
    return call


def _writes(call: ToolCall, effect: effects.Effect, moves: _Moves) -> Iterator[Write]:
    if isinstance(effect, effects.Creation) and is_known(effect.path) and not os.path.lexists(effect.path):
        yield Write("mkdir" if effect.is_folder else "touch", effect.path, name_in(call.project, effect.path), str)
    elif isinstance(effect, effects.FolderCopy):
        yield from _carried(call, effect.source, effect.destination, moves=False)
    elif isinstance(effect, effects.FileChange) and effect.kind != "permissions" and _can_be_placed(call, effect):
        yield _changed(call, effect, moves)
        if effect.destination:
            yield from _carried(call, effect.path, effect.destination, moves=True)


def _edits_search_results(call: ToolCall, change: effects.FileChange) -> bool:
    folder, name = os.path.split(change.path)
    if change.kind != "edit" or name != SOME or not is_known(folder):
        return False
    return bool(name_in(call.project, change.path)) and not call.is_by_own_script(change.call)


def _can_be_placed(call: ToolCall, change: effects.FileChange) -> bool:
    """A new file in a known folder can, whatever its name, as in `> logs/$(date +%s).txt`."""
    folder = os.path.dirname(change.path)
    in_known_folder = is_known(folder) and bool(name_in(call.project, folder))
    return is_known(change.path) or (in_known_folder and change.kind in ("overwrite", "append"))


def _changed(call: ToolCall, change: effects.FileChange, moves: _Moves) -> Write:
    origin = moves.origins.get(change.path, "")
    source = origin or change.source
    if source and os.path.isfile(source) and source not in moves.rewritten:
        return _copied(call, source, change.path, moves=bool(origin))
    write = Write(change.kind, change.path, name_in(call.project, change.path), change.text_after)
    write.destination = os.path.normpath(change.destination) if change.destination else ""
    write.moved_from = origin and name_in(call.project, origin)
    write.fragments = lambda: ["", change.text or ""]
    return write


def _carried(call: ToolCall, source: str, destination: str, moves: bool) -> Iterator[Write]:
    if is_known(source + destination) and name_in(call.project, os.path.join(destination, "file")):
        for path in files_under(source, MAX_CARRIED):
            yield _copied(call, path, destination + path.removeprefix(source), moves)


def _copied(call: ToolCall, source: str, destination: str, moves: bool) -> Write:
    write = Write("overwrite", destination, name_in(call.project, destination), lambda before: text_of(source))
    write.moved_from = name_in(call.project, source) if moves else ""
    return write
