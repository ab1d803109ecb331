"""`check` of an own LAW: a program of the team's decides."""

import json
import os

from unity_safety.action import Action
from unity_safety.laws.call import ToolCall, name_in
from unity_safety.laws.rulings import Ruling
from unity_safety.laws.terms import Terms

MAX_SECONDS = 10
MAX_OUTPUT = 1500
REFUSES = 1


def protect(call: ToolCall, law: Ruling, terms: Terms) -> None:
    """Changing the program would change the LAW."""
    words = [word.strip("'\"") for word in terms.check.split()[:3]]
    programs = {name_in(call.project, os.path.realpath(os.path.join(call.project.root, word))) for word in words}
    for write in call.writes:
        inside = f"{write.name}/"
        if any(f"{name}/".startswith(inside) and os.path.isfile(f"{call.project.root}/{name}") for name in programs):
            law.needs_consent(f"the check of LAW {law.name} ({write.name})")


def run(call: ToolCall, law: Ruling, terms: Terms, breaches: list[str]) -> list[str]:
    """The breaches that stand."""
    from unity_core.check import run_check

    project = call.project
    writes = [
        {"path": write.name, "kind": write.kind, "added": write.difference.added, "text": write.after}
        for write in call.writes
    ]
    facts = {"law": law.name, "writes": writes, "commands": [program.argv for program in call.programs]}
    # A worktree lacks what git ignores, as `.claude/` often is.
    first = terms.check.split()[0]
    only_in_root = os.path.exists(f"{project.root}/{first}") and not os.path.exists(f"{project.work_root}/{first}")
    result = run_check(
        terms.check,
        project.root if only_in_root else project.work_root,
        min(MAX_SECONDS, call.budget.seconds_left()),
        stdin=json.dumps(_event_of(call.action) | {"unity": facts}).encode(),
    )
    said = result.tail[-MAX_OUTPUT:]
    if result.exit_code == REFUSES:
        return [" ".join(filter(None, [*breaches[:3], said or f"`{terms.check}` refuses it."]))]
    if not result.passed:
        law.cannot_tell(f"`{terms.check}`, in {terms.file}, {result.outcome}. {said}".strip())
    return []


def _event_of(action: Action) -> dict[str, object]:
    """Teams' checks read Claude Code's PreToolUse event, so any other action is described as one."""
    if action.as_sent:
        return action.as_sent
    given: object
    if action.content is not None:
        tool, given = "Write", {"file_path": action.path, "content": action.content}
    elif action.path:
        old = "\n".join(each.old or "" for each in action.replacements)
        new = action.addition or "\n".join(each.new for each in action.replacements)
        tool, given = "Edit", {"file_path": action.path, "old_string": old, "new_string": new}
    elif action.arguments:
        tool, given = action.tool, json.loads(action.arguments)
    else:
        tool, given = "PowerShell" if action.language == "powershell" else "Bash", {"command": action.command}
    actor = action.actor
    return {
        "hook_event_name": "PreToolUse",
        "session_id": actor.session_id,
        "cwd": actor.cwd,
        "tool_name": tool,
        "tool_input": given,
    }
