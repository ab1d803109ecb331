"""`unity tasks`: read and change the ledger."""

import click

from unity_cli.commands import tasks_changing, tasks_reading
from unity_cli.common import current_project
from unity_core.parts import WORKFLOW


@click.group(commands=[*tasks_reading.COMMANDS, *tasks_changing.COMMANDS])
def tasks() -> None:
    """Read and change the ledger: the task lists in docs/.

    A task is [ ] pending, [~] in progress or [x] done. Its tier is major (a milestone), minor (one change) or
    decomposed (a step of one). A TASK is an id, or a part of its text.
    """
    current_project().require_part(WORKFLOW)
