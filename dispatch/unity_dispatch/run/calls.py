"""A session's tool calls, as far as they tell how a run ended that gave no report."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from unity_core.claude import EDIT_TOOLS, MCP_PREFIX
from unity_core.claude.transcripts import describe_call
from unity_shell.call import Call
from unity_shell.effects import NewTask, UnityCommand
from unity_shell.follow import follow
from unity_shell.trace import Trace

_WORKING_TOOLS = (*EDIT_TOOLS, "Agent", "Task")
# With these a session looks around or takes notes, as it also does before it gives up.
_IDLE_COMMANDS = (
    "cd", "ls", "cat", "pwd", "head", "tail", "grep", "rg", "tree", "wc", "sort", "stat", "file", "du", "which", "test",
    "echo", "printf", "true", "sleep", "date", "sed", "find", "unity note", "unity tasks", "unity guard check",
    "unity guard log", "unity dispatch done", "unity dispatch list", "unity dispatch peek", "git status", "git log",
    "git diff", "git show", "git rev-parse", "git ls-files", "git blame", "git config --get", "git stash list",
)  # fmt: skip
# Given a name, these would make something.
_IDLE_WITHOUT_OPERANDS = (["git", "branch"], ["git", "remote"])


@dataclass
class ToolUse:
    text: str
    reports_failure: bool
    does_work: bool
    # The session took the refusal, and went on in a way that was allowed.
    was_replaced: bool = False

    @classmethod
    def of(cls, tool: str, tool_input: Mapping[str, object]) -> "ToolUse":
        language = "powershell" if tool == "PowerShell" else "bash"
        trace = follow(str(tool_input.get("command", "")), language, os.getcwd(), {})
        does_work = tool in _WORKING_TOOLS or tool.startswith(MCP_PREFIX) or not _is_idle(trace)
        return cls(describe_call(tool, dict(tool_input)), any(map(_reports_failure, trace.calls)), does_work)


def _reports_failure(call: Call) -> bool:
    """By whatever name or path it calls `unity`."""
    pairs = set(pairwise(part.lower() for arg in call.args for part in arg.split("=", 1)))
    return {("dispatch", "done"), ("--outcome", "failed")} <= pairs


def _is_idle(trace: Trace) -> bool:
    changes_something = any(not isinstance(effect, UnityCommand | NewTask) for effect in trace.effects)
    return not trace.problem and not changes_something and all(map(_only_looks, trace.calls))


def _only_looks(call: Call) -> bool:
    if [word for word in call.argv if not word.startswith("-")] in _IDLE_WITHOUT_OPERANDS:
        return True
    return any(call.argv[: len(words)] == words for words in map(str.split, _IDLE_COMMANDS))
