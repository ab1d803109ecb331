"""The guard's step in the PreToolUse hook. It denies, asks or says nothing, and never grants a permission."""

from __future__ import annotations

import os

from unity_core.project import PASSES
from unity_hooks.guard.finding import SYNTAX, UNREADABLE, Finding
from unity_hooks.guard.judge import judge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.event import Event, Reply


def run(event: Event, reply: Reply) -> None:
    try:
        if os.path.isdir(event.project.path(PASSES)):
            from unity_hooks.guard import passes

            event.allowed_once = passes.take(event)
        findings = [] if event.allowed_once else _findings(event)
    except Exception as error:
        if event.config.get("guard.enabled"):
            _stop(event, reply, [Finding(UNREADABLE, f"the guard failed ({error!r})")])
            raise  # So that the failure is recorded.
    else:
        if findings:
            _stop(event, reply, findings)


def _findings(event: Event) -> list[Finding]:
    findings = judge(event) if event.command else []
    if not event.tool_name.startswith("mcp__"):
        return findings
    from unity_hooks.guard import mcp_tools

    # A tool's `command` may be in any language.
    return [finding for finding in findings if finding.rule != SYNTAX] + mcp_tools.findings(event)


def _stop(event: Event, reply: Reply, findings: list[Finding]) -> None:
    from unity_core.session import yolo
    from unity_hooks import stops
    from unity_hooks.guard import messages

    gravest = findings[0]
    unattended = gravest.verdict == "ask" and yolo.is_on(event.session)
    if gravest.verdict == "ask" and not unattended:
        reply.ask(messages.question(findings))
    else:
        reply.deny(messages.refusal(findings, event, unattended=unattended))
    stops.note(event, reply, reply.decision, gravest.rule, gravest.reason, target=gravest.target)
