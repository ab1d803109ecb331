"""The guard's step in the PreToolUse hook. It denies, asks or says nothing, and never grants a permission."""

from __future__ import annotations

from unity_hooks.shell.limits import MAX_SECONDS, set_alarm
from unity_hooks.shell.trace import language_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.event import Event, Reply
    from unity_hooks.guard.judge import Finding

LOG = "guard-log.jsonl"
MAX_LOGGED = 2_000
# `unity doctor` fires the guard under this session id, and that is no news for the log.
DOCTOR_SESSION = "unity-doctor"


def run(event: Event, reply: Reply) -> None:
    command = event.tool_input.get("command") or ""
    try:
        findings = _findings(event, command)
    except Exception as error:
        from unity_hooks.guard.judge import UNREADABLE, Finding

        if event.config.get("guard.enabled"):
            _stop(event, reply, str(command), [Finding(UNREADABLE, f"the guard failed ({error!r})")])
            raise  # So that the failure is recorded.
    else:
        if findings:
            _stop(event, reply, command, findings)


def _findings(event: Event, command: str) -> list[Finding]:
    set_alarm(MAX_SECONDS)
    try:
        trace = event.trace
        if not (trace.effects or trace.problem):
            return []
        from unity_hooks.guard.judge import judge

        set_alarm(MAX_SECONDS)
        return judge(trace, command, event.project, event.config)
    finally:
        set_alarm(0)


def _stop(event: Event, reply: Reply, command: str, findings: list[Finding]) -> None:
    from unity_core import log
    from unity_core.session import yolo
    from unity_hooks.guard import messages

    gravest = findings[0]
    unattended = gravest.verdict == "ask" and yolo.is_on(event.session)
    if gravest.verdict == "ask" and not unattended:
        reply.ask(messages.question(findings))
    else:
        reply.deny(messages.refusal(findings, command, event.cwd, language_of(event.tool_name), unattended=unattended))
    if event.project.installed and event.session.id != DOCTOR_SESSION:
        entry = {"verdict": reply.decision, "rule": gravest.rule, "command": command[:MAX_LOGGED]}
        log.append(event.project.state_path(LOG), entry | {"reason": gravest.reason, "cwd": event.cwd})
