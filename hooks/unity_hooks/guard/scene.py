"""What a rule is given: what the command would do, and the project that it would do it in."""

from __future__ import annotations

from functools import cached_property

from unity_core.config.options.guard import RULES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_core.config import Config
    from unity_core.project import Project
    from unity_hooks.guard.places import Places
    from unity_hooks.guard.questions import GitQuestions
    from unity_hooks.shell.trace import Kind, Trace


class Scene:
    """The lists leave out what `guard.allowed_commands` lets through. `trace` has everything."""

    def __init__(self, trace: Trace, command: str, project: Project, config: Config) -> None:
        self.trace = trace
        self.project = project
        self.config = config
        self.calls, self.reads = trace.calls, trace.reads
        self.effects, self.remote_effects = trace.effects, trace.remote_effects
        allowed = config.get("guard.allowed_commands")
        self.guarded = config.get("guard.enabled") and command.strip() not in allowed
        if allowed:
            from unity_hooks.guard.allowance import is_allowed

            self.calls = [call for call in self.calls if not is_allowed(call, allowed)]
            self.reads = [read for read in self.reads if not is_allowed(read.call, allowed)]
            self.effects = [effect for effect in self.effects if not is_allowed(effect.call, allowed)]
            self.remote_effects = [effect for effect in self.remote_effects if not is_allowed(effect.call, allowed)]

    def of(self, kind: type[Kind]) -> list[Kind]:
        """This machine's effects of one type."""
        return [effect for effect in self.effects if isinstance(effect, kind)]

    def in_force(self, rule: str) -> bool:
        return RULES[rule].fixed or bool(self.guarded and self.config.get(f"guard.rules.{rule}"))

    @cached_property
    def places(self) -> Places:
        from unity_hooks.guard.places import Places

        return Places(self.project, self.config, self.trace)

    @cached_property
    def git(self) -> GitQuestions:
        from unity_hooks.guard.questions import GitQuestions

        return GitQuestions(self.trace.budget)
