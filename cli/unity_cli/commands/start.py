"""`unity start`: sync memory, then open Claude Code on `/workflow`."""

import os
import signal
import subprocess
import sys

import click

from unity_cli.common import installed_project
from unity_core.claude import program
from unity_core.parts import WORKFLOW
from unity_core.system import platforms
from unity_workflow import memory, persona


@click.command(context_settings={"ignore_unknown_options": True})
@click.option("--persona", "voice", metavar="NAME", help="Switch to this persona first.")
@click.argument("claude_arguments", nargs=-1, type=click.UNPROCESSED)
def start(voice: str | None, claude_arguments: tuple[str, ...]) -> None:
    """Open Claude Code on /workflow, after syncing memory. Other options go to `claude`."""
    project = installed_project(WORKFLOW)
    claude = program.locate()
    if voice:
        persona.choose(project, voice)
    memory.sync(project)
    # The prompt comes first: an option such as --add-dir takes every word after it.
    command = [claude, "/workflow", *claude_arguments]
    os.chdir(project.work_root)
    if platforms.WINDOWS:  # There, exec would hand the console back to the shell.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.exit(subprocess.call(command))
    os.execv(claude, command)
