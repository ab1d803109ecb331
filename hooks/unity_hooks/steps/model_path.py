"""Putting `unity`, and nothing else of its environment, on the PATH of the model's shell."""

import os
import shlex
import sys

from unity_core import files, journal
from unity_core.claude import shell
from unity_core.system import platforms
from unity_hooks.event import Event, Reply


def add_unity(event: Event, reply: Reply) -> None:
    if not (env_file := os.environ.get("CLAUDE_ENV_FILE")):
        return _tell_where_it_is(reply)
    # The client's folder for this session: it clears it away, and no other machine or install shares it.
    folder = os.path.join(os.path.dirname(os.path.abspath(env_file)), "unity-bin")
    script = f'#!/bin/sh\nexec {shlex.quote(shell_path(_program()))} "$@"\n'
    files.write_atomic(os.path.join(folder, "unity"), os.fsencode(script), mode=0o700)
    line = f'export PATH={shlex.quote(shell_path(folder))}:"$PATH"\n'
    if line not in files.read_text(env_file):
        journal.append_lines(env_file, os.fsencode(line))


def _tell_where_it_is(reply: Reply) -> None:
    """With PowerShell the client gives no such file, and a terminal from before the install lacks the new Path."""
    if shell.is_powershell():
        import shutil

        if not shutil.which("unity"):
            reply.context.append(f"`unity` is not on your PATH. Run it as: {shell.program_word(_program())}")


def _program() -> str:
    """Beside the link that the hook was started by, which outlives an upgrade; else in the hook's environment."""
    name = platforms.executable_name("unity")
    linked = os.path.join(os.path.dirname(os.path.abspath(sys.argv[0])), name)
    return linked if os.path.exists(linked) else os.path.join(os.path.dirname(sys.executable), name)


def shell_path(path: str) -> str:
    """On Windows the shell is Git Bash, where C:\\x is /c/x; the colon would split a PATH entry."""
    if platforms.WINDOWS:
        path = (f"/{path[0].lower()}{path[2:]}" if path[1:2] == ":" else path).replace("\\", "/")
    return path
