"""The hidden `unity slash`, behind `/unity-install` and `/unity-update`."""

from __future__ import annotations

import contextlib
import sys

import click

from unity_cli.commands import install
from unity_core.errors import UnityError
from unity_installer.tool.slash_commands import COMMANDS, split_arguments


@click.command(hidden=True)
@click.argument("command", type=click.Choice(list(COMMANDS)))
def slash(command: str) -> None:
    """Run COMMAND with the arguments on stdin.

    It exits 0 whatever happens, because the client drops a slash command whose shell fails.
    """
    arguments = split_arguments(sys.stdin.buffer.read().decode(errors="replace"))
    with contextlib.redirect_stderr(sys.stdout):
        try:
            getattr(install, command).main(arguments, f"unity {command}", standalone_mode=False)
        except click.ClickException as error:
            click.echo(f"error: {error.format_message()}")
        except (UnityError, OSError) as error:
            click.echo(f"error: {error}")
