"""`unity tasks`: read and change the ledger."""

from __future__ import annotations

import click

from unity_workflow.ledger import READING_COMMANDS


class TasksGroup(click.Group):
    """The model calls these all day, so a command loads only its own half of them."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [str(command.name) for command in (*_reading(), *_changing())]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        commands = _reading() if cmd_name in READING_COMMANDS else _changing()
        return next((command for command in commands if command.name == cmd_name), None)


@click.group(cls=TasksGroup)
def tasks() -> None:
    """Read and change the ledger: the task lists in docs/.

    A task is [ ] pending, [~] in progress or [x] done. Its tier is major (a milestone), minor (one change) or
    decomposed (a step of one). A TASK is an id, or a part of its text.
    """


def _reading() -> list[click.Command]:
    from unity_cli.commands.tasks_reading import COMMANDS

    return COMMANDS


def _changing() -> list[click.Command]:
    from unity_cli.commands.tasks_changing import COMMANDS

    return COMMANDS
