"""What a rule is given: what the command would do, and the project that it would do it in."""

from __future__ import annotations

from functools import cached_property

from unity_core.project import Project
from unity_safety.action import Action
from unity_safety.guard import RULES
from unity_shell.call import Call
from unity_shell.effects import Effect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_safety.config import SafetyConfig
    from unity_safety.guard.places import Places
    from unity_safety.guard.questions import GitQuestions
    from unity_shell.trace import Kind


class Scene:
    """Settings are read on first use, so a command that can break no rule does not pay for them."""

    def __init__(self, action: Action) -> None:
        self.action = action
        self.trace = action.trace

    @property
    def project(self) -> Project:
        return self.action.project

    @property
    def config(self) -> SafetyConfig:
        return self.action.config

    @cached_property
    def guarded(self) -> bool:
        is_allowed = self.action.command.strip() in self.config.get("guard.allowed_commands")
        return self.config.get("guard.enabled") and not is_allowed

    def allows(self, call: Call) -> bool:
        """Whether `guard.allowed_commands` lets the call through."""
        if not (patterns := self.config.get("guard.allowed_commands")):
            return False
        from unity_safety.guard.allowance import is_allowed

        return is_allowed(call, patterns)

    @cached_property
    def effects(self) -> list[Effect]:
        """Those on this machine that the user has not allowed. `trace` has them all."""
        return [effect for effect in self.trace.effects if not self.allows(effect.call)]

    def of(self, kind: type[Kind]) -> list[Kind]:
        """This machine's effects of one type."""
        return [effect for effect in self.effects if isinstance(effect, kind)]

    def in_force(self, rule: str) -> bool:
        return RULES[rule].fixed or bool(self.guarded and self.config.get(f"guard.rules.{rule}"))

    @cached_property
    def places(self) -> Places:
        from unity_safety.guard.places import Places

        return Places(self.project, self.config, self.trace)

    @cached_property
    def git(self) -> GitQuestions:
        from unity_safety.guard.questions import GitQuestions

        return GitQuestions(self.trace.budget)
