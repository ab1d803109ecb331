"""What a shell tool's command would run and write, for the guard and the LAW checks.

Text that cannot be known is marked inside the strings; see `marks`.
"""

from __future__ import annotations

import os

from unity_hooks.guard.call import Call
from unity_hooks.guard.effects import Change
from unity_hooks.guard.marks import is_known
from unity_hooks.guard.trace import Trace, follow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.event import Event

__all__ = ["Call", "Change", "calls_of", "language_of", "trace_of", "writes_of"]

_traces: dict[Event, Trace] = {}


def language_of(tool_name: str) -> str:
    return "powershell" if tool_name == "PowerShell" else "bash"


def trace_of(event: Event) -> Trace:
    if event not in _traces:
        command = event.tool_input.get("command") or ""
        # The client gives this variable to hooks, but not to the model's shell.
        env = {name: value for name, value in os.environ.items() if name != "CLAUDE_PROJECT_DIR"}
        _traces[event] = follow(command, language_of(event.tool_name), event.cwd, env)
    return _traces[event]


def calls_of(event: Event) -> list[Call]:
    """Every program that would run, wrappers included, in order."""
    trace = trace_of(event)
    return [] if trace.problem else trace.calls


def writes_of(event: Event) -> list[Change]:
    """The known files that would be overwritten, appended to, edited, emptied, moved or deleted."""
    trace = trace_of(event)
    changes = [] if trace.problem else [effect for effect in trace.effects if isinstance(effect, Change)]
    return [change for change in changes if change.kind != "permissions" and is_known(change.path)]
