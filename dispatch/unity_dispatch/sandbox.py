"""Claude Code's sandbox, in which a command can read Unity's records but change none, and leaves no process."""

import os

from unity_core.errors import UnityError


def is_on() -> bool:
    return bool(os.environ.get("SANDBOX_RUNTIME") and os.environ.get("CLAUDECODE"))


def refuse() -> None:
    if is_on():
        raise UnityError(
            "This command is in Claude Code's sandbox, which keeps it from Unity's records and ends what it starts.",
            state="Nothing was done. list, peek, wait and diff work here.",
            fix="Run it again outside the sandbox (the model asks with dangerouslyDisableSandbox), or in a terminal.",
        )
