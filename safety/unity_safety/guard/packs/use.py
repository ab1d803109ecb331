"""One call as a pack's entry sees it."""

from functools import cached_property

from unity_safety.guard.packs.words import Words
from unity_safety.guard.scene import Scene
from unity_shell.call import Call

NEARBY = 8


class Danger:
    """What a check found. A field that is empty is taken from the entry or the call."""

    def __init__(self, target: str = "", harm: str = "", instead: str = "") -> None:
        self.target = target
        self.harm = harm
        self.instead = instead


class Use:
    def __init__(self, scene: Scene, call: Call, program: str) -> None:
        self.scene = scene
        self.call = call
        self.program = program
        self.args = call.args

    def earlier_calls(self) -> list[Call]:
        """The few just before this one, which is where its pipe or its substitution is."""
        calls = self.scene.trace.calls
        at = calls.index(self.call)
        return calls[max(at - NEARBY, 0) : at]

    def later_calls(self) -> list[Call]:
        calls = self.scene.trace.calls
        at = calls.index(self.call) + 1
        return calls[at : at + NEARBY]

    @cached_property
    def words(self) -> Words:
        return Words(self.args)
