"""One call as a pack's entry sees it."""

from collections.abc import Sequence
from functools import cached_property

from unity_safety.guard.packs.words import Words
from unity_safety.guard.scene import Scene
from unity_shell.call import Call

NEARBY = 8


class Danger:
    """What a check found. A field that is empty is taken from the entry or the call."""

    def __init__(self, target: str = "", harm: str = "", instead: str = "", line: int = 0) -> None:
        self.target = target
        self.harm = harm
        self.instead = instead
        self.line = line  # Of the file that the call runs.


class Use:
    def __init__(self, scene: Scene, call: Call, program: str, more_args: Sequence[str] = ()) -> None:
        self.scene = scene
        self.call = call
        self.program = program
        self.args = [*call.args, *more_args]

    def earlier_calls(self) -> list[Call]:
        """The few just before this one, which is where its pipe or its substitution is."""
        calls = self.scene.trace.calls
        at = calls.index(self.call)
        return calls[max(at - NEARBY, 0) : at]

    def later_calls(self) -> list[Call]:
        calls = self.scene.trace.calls
        at = calls.index(self.call) + 1
        return calls[at : at + NEARBY]

    @property
    def is_answered_yes(self) -> bool:
        """Whether its input would answer its own "are you sure"."""
        return bool(self.call.input) and self.call.read_input().lower().split()[:1] in (["y"], ["yes"])

    @cached_property
    def words(self) -> Words:
        return Words(self.args)
