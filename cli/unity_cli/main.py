"""The `unity` entry point: finds the command, and turns errors into a few plain lines."""

from __future__ import annotations

import importlib
import io
import sys

import click

from unity_core.errors import UnityError

# Command name, and the module of `unity_cli.commands` that defines it under that name.
COMMANDS = {
    "install": "install",
    "update": "install",
    "diff": "install",
    "rollback": "rollback",
    "uninstall": "rollback",
    "doctor": "doctor",
    "upgrade": "tool",
    "config": "config",
    "guard": "guard",
    "tasks": "tasks",
    "note": "note",
    "scan": "scan",
    "memory": "memory",
    "setup": "setup",
    "persona": "persona",
    "start": "start",
    "usage": "usage",
    "board": "board",
    "dispatch": "dispatch",
    "completion": "completion",
    "bootstrap": "tool",
    "slash": "slash",
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(importlib.import_module(f"unity_cli.commands.{COMMANDS[cmd_name]}"), cmd_name)
        return command


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="unity-workflow", prog_name="unity", message="%(prog)s %(version)s")
def unity() -> None:
    """A workflow kit for Claude Code."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        unity(prog_name="unity", windows_expand_args=False)
    except (UnityError, OSError) as error:
        click.echo(f"error: {error}", err=True)
        sys.exit(1)
    except Exception as error:
        from unity_cli import crash

        click.echo(crash.report(error), err=True)
        sys.exit(1)
