"""`unity memory`: the memory templates and the client's memory folder."""

import click

from unity_cli.common import echo_json, installed_project, json_option
from unity_core.claude.folders import memory_is_on
from unity_core.parts import WORKFLOW
from unity_core.project import Project
from unity_workflow import memory as notes

KEPT = {
    notes.CURRENT: "up to date",
    notes.EDITED: "changed in memory, and kept",
    notes.CONFLICT: "differs from its template, and kept; to take the template, delete the note and sync",
}
BEFORE_SYNC = KEPT | {notes.MISSING: "not in memory", notes.OUTDATED: "out of date", notes.UNLISTED: "not in the index"}
AFTER_SYNC = KEPT | {notes.MISSING: "added", notes.OUTDATED: "updated", notes.UNLISTED: "added to the index"}


@click.group()
def memory() -> None:
    """Share notes with Claude Code's memory, from .claude/memory-templates/."""


@memory.command()
@json_option
def status(as_json: bool) -> None:
    """Show the memory folder, and which notes in it differ from their templates."""
    project = installed_project(WORKFLOW)
    _show(project, notes.states(project), BEFORE_SYNC, as_json)


@memory.command()
@json_option
def sync(as_json: bool) -> None:
    """Copy .claude/memory-templates/ to the memory folder and its index. A note changed there is kept."""
    project = installed_project(WORKFLOW)
    _show(project, notes.sync(project), AFTER_SYNC, as_json)


def _show(project: Project, states: dict[str, str], words: dict[str, str], as_json: bool) -> None:
    folder, is_on = notes.memory_folder(project), memory_is_on(project)
    if as_json:
        return echo_json({"folder": folder, "enabled": is_on, "notes": states})
    click.echo(f"Memory folder: {folder}" + ("" if is_on else " (memory is turned off in Claude Code)"))
    for name, state in states.items():
        click.echo(f"  {name}: {words[state]}")
    if not states:
        click.echo(f"There are no templates in .claude/{notes.TEMPLATES}/.")
