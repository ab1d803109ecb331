"""Putting a command before the rules that it could break."""

from __future__ import annotations

from unity_core.guard_rules import DENY, RULES
from unity_hooks.guard.finding import SYNTAX, UNREADABLE, Finding
from unity_hooks.guard.scene import Scene
from unity_hooks.shell import trace as tracing
from unity_hooks.shell.limits import Unreadable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from unity_hooks.event import Event


def judge(event: Event) -> list[Finding]:
    """The rules that the command breaks, each once, the gravest first."""
    scene, trace = Scene(event), event.trace
    findings: dict[str, Finding] = {}
    if trace.problem and scene.guarded:
        problem = SYNTAX if trace.problem_kind == tracing.SYNTAX else UNREADABLE
        findings[problem] = Finding(problem, trace.problem)
    try:
        with trace.budget.alarm():
            for finding in _checked(scene):
                if scene.in_force(finding.rule):
                    findings.setdefault(finding.rule, finding)
    except Unreadable as error:
        if scene.guarded:
            findings.setdefault(UNREADABLE, Finding(UNREADABLE, str(error)))
    return sorted(findings.values(), key=lambda finding: finding.verdict != DENY)


def _checked(scene: Scene) -> Iterator[Finding]:
    trace = scene.trace
    present = {type(effect).__name__ for effect in [*trace.effects, *trace.reads]} | {"Call"}
    if trace.remote_effects:
        present.add("Remote")
    rules = [rule for rule in RULES.values() if not present.isdisjoint(rule.on)]
    # Effects can be costly to judge, so only they are worth reading the settings for beforehand.
    if trace.effects and not scene.guarded:
        rules = [rule for rule in rules if rule.fixed]
    for name in dict.fromkeys(rule.check for rule in rules):
        yield from __import__(f"unity_hooks.guard.rules.{name}", fromlist=["check"]).check(scene)
