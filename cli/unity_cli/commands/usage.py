"""`unity usage`: tokens, cache and cost as a table."""

import sys
from collections.abc import Iterator
from datetime import datetime

import click

from unity_cli.common import current_project, echo_json, installed_project, json_option
from unity_cli.usage_table import print_table
from unity_core import projects
from unity_core.parts import WORKFLOW
from unity_core.project import Project
from unity_workflow.usage import OFF_SWITCH, discovery, is_on
from unity_workflow.usage.history import UsageHistory
from unity_workflow.usage.report import GROUPINGS, UsageReport
from unity_workflow.usage.summary import Summary

# Less than this is read before a bar could be seen.
PROGRESS_FROM_BYTES = 5_000_000


@click.command()
@click.option("--by", type=click.Choice(GROUPINGS, case_sensitive=False), default="day", help="What to group by.")
@click.option(
    "--since",
    type=click.DateTime(["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d"]),
    metavar="DATE",
    help="The first day to count, in local time, as in 2026-01-31.",
)
@click.option("--all", "every_project", is_flag=True, help="Sum every project that has Unity on this machine.")
@json_option
def usage(by: str, since: datetime | None, every_project: bool, as_json: bool) -> None:
    """Show tokens, cache hits and cost."""
    if every_project:
        summaries = _of_every_project()
    else:
        project = installed_project(WORKFLOW)
        summaries = {project.root: _up_to_date(project)}
    report = UsageReport(summaries, by, since.date() if since else None)
    if as_json:
        echo_json(report.as_json())
    elif report.rows:
        print_table(report)
    elif not summaries:
        click.echo("No project on this machine has Unity. Install it in one with:  unity install")
    elif since:
        click.echo(f"No usage since {report.since}.")
    else:
        click.echo("No usage yet. It appears after a session's first turn.")


def _of_every_project() -> dict[str, Summary]:
    found = {project.root: project for project in projects.installed()}
    if (here := current_project()).installed:  # It may have been moved, or cloned with Unity in it.
        found[here.root] = here
    summaries = {}
    for root, project in found.items():
        try:
            summaries[root] = _up_to_date(project)
        except OSError as error:
            click.echo(f"{root} is left out: {error}", err=True)
    return summaries


def _up_to_date(project: Project) -> Summary:
    history = UsageHistory(project)
    for problem in discovery.catch_up(history, _with_progress):
        click.echo(problem, err=True)
    if not is_on(project):
        off_switch = project.path(OFF_SWITCH)
        click.echo(
            f"Tracking is off, so this is only what was recorded before. Delete {off_switch} to resume.", err=True
        )
    return history.summary()


def _with_progress(sessions: list[discovery.Behind]) -> Iterator[discovery.Behind]:
    unread = sum(session.unread_bytes for session in sessions)
    if unread < PROGRESS_FROM_BYTES or not sys.stderr.isatty():
        yield from sessions
        return
    with click.progressbar(length=unread, label="Reading transcripts", file=sys.stderr) as bar:
        for session in sessions:
            yield session
            bar.update(session.unread_bytes)
