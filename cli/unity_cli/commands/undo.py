"""`unity undo`."""

import os
import sys
from dataclasses import asdict

import click

from unity_cli.common import echo_json, json_option
from unity_core.clients import calling_client
from unity_core.errors import UnityError
from unity_core.paths import is_within
from unity_core.project import Project
from unity_safety.undo.checkpoints import history, report
from unity_safety.undo.checkpoints.planning import Undo


@click.command()
@click.argument("number", metavar="[ID]", required=False, type=int)
@click.option("--list", "listing", is_flag=True, help="Show what commands destroyed, the latest first.")
@click.option("--all", "everything", is_flag=True, help="List also what changed between commands, or was only saved.")
@click.option("--path", "named", multiple=True, metavar="PATH", help="Only this file or folder. May be repeated.")
@click.option("--project", "folder", metavar="FOLDER", help="The project, if it is not the one here. It may be gone.")
@click.option("--dry-run", is_flag=True, help="Show the diff, and change nothing.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask. Overwriting later changes needs the ID too.")
@json_option
def undo(
    number: int | None,
    listing: bool,
    everything: bool,
    named: tuple[str, ...],
    folder: str | None,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Bring back what a command or a tool deleted or replaced.

    Without an ID, that is the latest such command; run it again for the one before. --path also reaches a file's text
    from before an edit. What this overwrites is saved first. It exits with 1 if anything stays missing.
    """
    here = _current_folder()
    start = os.path.join(here, folder) if folder else here
    project = history.project_at(start, named=bool(folder))
    base = here if is_within(here, project.work_root) else project.work_root
    paths = [history.place_of(os.path.join(base, path)) for path in named]
    if listing or everything:
        losses = history.losses(project, everything=everything, paths=paths)
        _show([asdict(loss) for loss in losses] if as_json else None, report.listing(losses, project.work_root))
        return
    session = os.environ.get("CLAUDE_CODE_SESSION_ID", "")
    if dry_run or not yes:
        planned = history.preview(project, number, paths, session)
        if dry_run:
            _show_diff(project, planned, paths, as_json)
            return
        if planned.changes_anything:
            click.echo("\n".join(report.plan(planned)), err=as_json)
            _confirm(planned.loss.id)
        number = planned.loss.id
    done = history.undo(project, number, paths, session, by_model=bool(calling_client()))
    _show(asdict(done) if as_json else None, report.outcome(done))
    if done.missing:
        sys.exit(1)


def _current_folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:  # It was deleted under the shell, which still knows its name.
        return os.environ.get("PWD", os.sep)


def _show(value: object, lines: list[str]) -> None:
    if value is None:
        click.echo("\n".join(lines))
    else:
        echo_json(value)


def _show_diff(project: Project, planned: Undo, paths: list[str], as_json: bool) -> None:
    lines = history.diff(project, planned.loss.id, paths)
    if as_json:
        echo_json(asdict(planned) | {"diff": list(lines)})
        return
    click.echo("\n".join([*report.plan(planned), ""]))
    for line in lines:
        click.secho(line, fg={"+": "green", "-": "red"}.get(line[:1]))
    click.echo("Nothing was changed.")


def _confirm(number: int) -> None:
    if not sys.stdin.isatty():
        raise UnityError(
            "Nobody is here to ask.", state="No files were changed.", fix=f"To go ahead, add --yes, and the ID {number}"
        )
    if not click.confirm("Bring these back?", err=True):
        raise UnityError("Not undone.", state="No files were changed.")
