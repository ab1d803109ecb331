"""Which sessions' words may be kept, and passed on to another. For hooks, which have the client's environment."""

import os

from unity_core.claude.settings import is_switched_on


def saves_nothing() -> bool:
    """The client runs with `--no-session-persistence`, or has been told to keep no history."""
    switches = ("CLAUDE_CODE_STARTER_SAVES_NOTHING", "CLAUDE_CODE_SKIP_PROMPT_HISTORY")
    return any(is_switched_on(os.environ.get(name)) for name in switches)


def is_dispatch() -> bool:
    """A dispatched session knows only its spec, and what it was told is no news for the user's next session."""
    return bool(os.environ.get("UNITY_DISPATCH_RUN"))
