"""Putting a command before the rules that it could break."""

import os
from collections.abc import Iterator

from unity_core.project import PASSES
from unity_core.system.startup import function_named
from unity_safety.action import OTHER, Action, Verdict
from unity_safety.guard import DENY, RULES
from unity_safety.guard.finding import SYNTAX, UNREADABLE, Finding
from unity_safety.guard.scene import Scene
from unity_shell import trace as tracing
from unity_shell.limits import Unreadable


def judge(action: Action, verdict: Verdict) -> None:
    try:
        if not verdict.allowed_once and os.path.isdir(action.project.path(PASSES)):
            from unity_safety.guard import passes

            verdict.allowed_once = passes.take(action)
        findings = [] if verdict.allowed_once else broken_rules(action)
    except Exception as error:
        if action.config.get("guard.enabled"):
            _stop(action, verdict, [Finding(UNREADABLE, f"the guard failed ({error!r})")])
            raise  # So that the failure is recorded.
    else:
        if findings:
            _stop(action, verdict, findings)


def broken_rules(action: Action) -> list[Finding]:
    """Each once, the gravest first."""
    findings = _broken_by_command(action) if action.command else []
    if action.kind != OTHER:
        return findings
    from unity_safety.guard import mcp_tools

    # A tool's `command` may be in any language.
    return [finding for finding in findings if finding.rule != SYNTAX] + mcp_tools.findings(action)


def _stop(action: Action, verdict: Verdict, findings: list[Finding]) -> None:
    from unity_safety import stops
    from unity_safety.guard import messages

    gravest = findings[0]
    if gravest.verdict == DENY:
        verdict.deny(messages.refusal(findings, action, unattended=False))
        stops.note(action, verdict, DENY, gravest.rule, gravest.reason, target=gravest.target)
    else:
        question, refusal = messages.question(findings), messages.refusal(findings, action, unattended=True)
        stops.ask(
            action, verdict, gravest.rule, gravest.reason, question=question, refusal=refusal, target=gravest.target
        )


def _broken_by_command(action: Action) -> list[Finding]:
    scene, trace = Scene(action), action.trace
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
        yield from function_named(f"unity_safety.guard.rules.{name}.check")(scene)
