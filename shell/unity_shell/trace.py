"""What following a command leaves: its calls and its effects, each in order."""

from __future__ import annotations

from unity_shell.bash.syntax import Node
from unity_shell.call import OPAQUE, Call
from unity_shell.effects import Effect, FileChange, FileRead, GitFileChange
from unity_shell.limits import Budget
from unity_shell.machine import Machine
from unity_shell.marks import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    from unity_shell.repository import Repository

    Kind = TypeVar("Kind", bound=Effect)

SYNTAX, LIMIT = "syntax", "limit"


class Trace:
    def __init__(self, machine: Machine, budget: Budget) -> None:
        self.machine = machine
        self.home, self.temp, self.disk = machine.home, machine.temp, machine.disk
        self.budget = budget
        self.calls: list[Call] = []  # On any machine, wrappers included.
        self.effects: list[Effect] = []  # On this machine.
        self.remote_effects: list[Effect] = []  # On others.
        self.reads: list[FileRead] = []  # On any machine.
        self.problem = ""  # Why the command could not be followed to its end.
        self.problem_kind = ""  # SYNTAX or LIMIT.
        self.repositories: dict[str | None, Repository] = {}
        self.git_settings: dict[str, str] = {}
        self.searches: dict[str, list[str]] = {}  # The `names` of each `FOLDER/SOME` that a search gave.
        self.exported_functions: dict[str, Node] = {}

    def of(self, kind: type[Kind]) -> list[Kind]:
        """This machine's effects of one type."""
        return [effect for effect in self.effects if isinstance(effect, kind)]

    def has(self, *kinds: type[Effect]) -> bool:
        return any(isinstance(effect, kinds) for effect in self.effects)

    def known_calls(self) -> list[Call]:
        """The calls on this machine; none if the command could not be followed."""
        return [] if self.problem else [call for call in self.calls if not call.remote]

    def opaque_calls(self) -> list[Call]:
        """The calls on this machine that may change more than their effects say."""
        return [call for call in self.calls if call.footprint == OPAQUE and not call.remote]

    def known_writes(self) -> list[FileChange]:
        """The known files that would be overwritten, appended to, edited, emptied, moved or deleted, also by git."""
        effects = [effect.change if isinstance(effect, GitFileChange) else effect for effect in self.effects]
        changes = [] if self.problem else [effect for effect in effects if isinstance(effect, FileChange)]
        return [change for change in changes if change.kind != "permissions" and is_known(change.path)]

    def on(self, machine: Machine) -> Trace:
        """For following the part of the command that runs on another machine."""
        there = Trace(machine, self.budget)
        there.calls, there.reads = self.calls, self.reads
        there.effects = there.remote_effects = self.remote_effects
        return there
