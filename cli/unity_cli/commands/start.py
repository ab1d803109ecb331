"""`unity start`: sync memory, then open Claude Code on `/workflow`."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys

import click

from unity_cli.common import installed_project
from unity_core import memory, persona
from unity_core.errors import UnityError


@click.command(context_settings={"ignore_unknown_options": True})
@click.option("--persona", "voice", metavar="NAME", help="Switch to this persona first.")
@click.argument("claude_arguments", nargs=-1, type=click.UNPROCESSED)
def start(voice: str | None, claude_arguments: tuple[str, ...]) -> None:
    """Open Claude Code on /workflow, after syncing memory. Other options go to `claude`."""
    project = installed_project()
    claude = shutil.which("claude")
    if not claude:
        raise UnityError("Claude Code (`claude`) is not on PATH.", fix="Install it, then run:  unity start")
    if voice:
        persona.choose(project, voice)
    memory.sync(project)
    # The prompt comes first: an option such as --add-dir takes every word after it.
    command = [claude, "/workflow", *claude_arguments]
    os.chdir(project.work_root)
    if sys.platform == "win32":  # There, exec would hand the console back to the shell.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.exit(subprocess.call(command))
    os.execv(claude, command)
