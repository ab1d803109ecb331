"""A session's tool calls, as far as they tell how a run ended that gave no report."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from unity_core.claude.transcripts import describe_call

MAX_READ_CHARACTERS = 2000
_REPORTS_FAILURE = re.compile(r"\bdispatch done\b.*--outcome[= ]+['\"]?failed", re.IGNORECASE)
_WORKING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit", "Agent", "Task")
# With these a session looks around or takes notes, as it also does before it gives up.
_IDLE_COMMAND = re.compile(
    r"(?:cd|ls|cat|pwd|head|tail|grep|rg|tree|wc|sort|stat|file|du|which|test|echo|printf|true|sleep|date|sed -n"
    r"|find(?!.* -(?:delete|exec))|unity (?:note|tasks|guard (?:check|log)|dispatch (?:done|list|peek))"
    r"|git (?:status|log|diff|show|rev-parse|ls-files|blame|config --get|stash list))(?:\s[^>]*)?"
    r"|git (?:branch|remote)(?: -[arv]+| --show-current)*"
)
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
_WRITES_NO_FILE = re.compile(r"\d?>&\d|\d?> ?/dev/null")


@dataclass
class Call:
    text: str
    reports_failure: bool
    does_work: bool
    # The session took the refusal, and went on in a way that was allowed.
    was_replaced: bool = False

    @classmethod
    def of(cls, tool: str, tool_input: Mapping[str, object]) -> Call:
        command = str(tool_input.get("command", ""))[:MAX_READ_CHARACTERS]
        does_work = tool in _WORKING_TOOLS or tool.startswith("mcp__") or not _is_idle(command)
        return cls(describe_call(tool, dict(tool_input)), bool(_REPORTS_FAILURE.search(command)), does_work)


def _is_idle(command: str) -> bool:
    plain = _WRITES_NO_FILE.sub("", _QUOTED.sub("''", command))
    parts = (part.strip() for part in re.split(r"[;&|\n]", plain))
    return all(_IDLE_COMMAND.fullmatch(part) for part in parts if part)
