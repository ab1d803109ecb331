"""Trying a command or an edit on the LAWs, by the steps that the hooks run, for `unity law test`."""

from __future__ import annotations

import os
from dataclasses import dataclass

from unity_core import laws
from unity_core.errors import UnityError
from unity_core.project import Project
from unity_hooks.event import Event, Reply
from unity_hooks.laws import from_shell
from unity_hooks.laws.call import ToolCall, Write, name_in
from unity_hooks.laws.judge import judge
from unity_hooks.shell.limits import Budget


@dataclass(frozen=True)
class Outcome:
    verdict: str  # refuse, ask, remind or allow.
    messages: list[str]
    warnings: list[str]


def of_command(project: Project, command: str, powershell: bool, draft: bytes | None) -> Outcome:
    event = _event(project, "PowerShell" if powershell else "Bash", {"command": command})
    if event.trace.problem:
        raise UnityError(f"Cannot check this command: {event.trace.problem}.")
    return _judged(from_shell.call_of(event), draft)


def of_edit(project: Project, path: str, text: str, draft: bytes | None) -> Outcome:
    """The text is added at the file's end."""
    if not (name := name_in(project, path := os.path.realpath(path))):
        raise UnityError(f"{path} is outside the project, where no LAW binds.")
    event = _event(project, "Edit", {"file_path": path, "old_string": "", "new_string": text})
    call = ToolCall(event, Budget())
    call.add(Write("edit", path, name, lambda before: f"{before}\n{text}" if before else text))
    return _judged(call, draft)


def _event(project: Project, tool: str, tool_input: dict[str, str]) -> Event:
    data = {"hook_event_name": "PreToolUse", "cwd": os.getcwd(), "tool_name": tool, "tool_input": tool_input}
    event = Event(data, rehearsal=True)
    event.project = project
    return event


def _judged(call: ToolCall, draft: bytes | None) -> Outcome:
    config, reply = call.event.config, Reply()
    warnings = list(config.problems)
    if draft is None:
        # There is no session here that could have read the file.
        tried = [law for law in config.law_book.laws if law.terms or law.name != "read-before-edit"]
    else:
        tried, warnings = _drafted(draft)
    judge(call, reply, laws.LawBook(tried))
    verdict = {"deny": "refuse", "ask": "ask"}.get(reply.decision) or ("remind" if reply.context else "allow")
    return Outcome(verdict, list(filter(None, [*reply.reason.split("\n\n"), *reply.context])), warnings + reply.notices)


def _drafted(source: bytes) -> tuple[list[laws.Law], list[str]]:
    from unity_core.laws import own_yaml

    law = own_yaml.parse("draft.yml", source)
    if not law.checked:
        return [law], ["The draft has only a rule, so it is advisory: nothing checks it."]
    if not law.terms or not law.terms.check:
        return [law], []
    # The model may try a draft with no permission, so that must never start a program.
    law.terms.check = ""
    return [law], ["The draft's `check` was not run. Save the LAW to try it."]
