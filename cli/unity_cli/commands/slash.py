"""The hidden `unity slash`, behind `/unity-install` and `/unity-update`."""

import contextlib
import sys

import click

from unity_cli.commands import install
from unity_core.errors import UnityError
from unity_installer.tool.slash_commands import COMMANDS, split_arguments


@click.command(hidden=True, add_help_option=False, context_settings={"ignore_unknown_options": True})
@click.argument("command", type=click.Choice(list(COMMANDS)))
@click.option("--typed", "as_words", is_flag=True)
@click.argument("words", nargs=-1, type=click.UNPROCESSED)
def slash(command: str, as_words: bool, words: tuple[str, ...]) -> None:
    """Run COMMAND with the arguments on stdin or, since the client approves no pipe in PowerShell, after --typed.

    It exits 0 whatever happens, because the client drops a slash command whose shell fails.
    """
    arguments = split_arguments(" ".join(words) if as_words else sys.stdin.buffer.read().decode(errors="replace"))
    with contextlib.redirect_stderr(sys.stdout):
        try:
            getattr(install, command).main(arguments, f"unity {command}", standalone_mode=False)
        except click.ClickException as error:
            click.echo(f"error: {error.format_message()}")
        except (UnityError, OSError) as error:
            click.echo(f"error: {error}")
