"""`unity mergedriver`: what git runs. It writes the file that it is given, so it is no part of `unity tasks`."""

import sys

import click

from unity_workflow.ledger import conflicts


@click.command(hidden=True)
@click.argument("base")
@click.argument("ours")
@click.argument("theirs")
@click.argument("path")
def mergedriver(base: str, ours: str, theirs: str, path: str) -> None:
    """Merge three versions of a ledger file into OURS."""
    sys.exit(0 if conflicts.merge_files(base, ours, theirs, path) else 1)
