"""`unity usage`: tokens, cache and cost as a table."""

from __future__ import annotations

from datetime import date, datetime
from typing import Any

import click

from unity_cli.common import echo_json, installed_project, json_option
from unity_core.usage import COUNTS, OFF_SWITCH, discovery, is_on, percent, warmth
from unity_core.usage.figures import cost_text, short_count
from unity_core.usage.history import UsageHistory
from unity_core.usage.report import GROUPINGS, usage_report

BAR_WIDTH = 12
COLOURS = {"warm": "green", "partial": "yellow", "cold": "red"}


@click.command()
@click.option("--by", type=click.Choice(GROUPINGS, case_sensitive=False), default="day", help="What a row is.")
@click.option(
    "--since",
    type=click.DateTime(["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d"]),
    metavar="DATE",
    help="The first day to count, in local time, as in 2026-01-31.",
)
@json_option
def usage(by: str, since: datetime | None, as_json: bool) -> None:
    """Show this project's tokens, cache hits and cost."""
    project = installed_project()
    history = UsageHistory(project)
    if is_on(project):
        warnings = discovery.catch_up(project, history)
    else:
        warnings = [
            f"Tracking is off, so this is only what was recorded before. Delete .claude/{OFF_SWITCH} to resume."
        ]
    for warning in warnings:
        click.echo(warning, err=True)
    first_day: date | None = since.date() if since else None
    report = usage_report(history, by, first_day)
    if as_json:
        echo_json(report)
    elif report["rows"]:
        _print_table(report)
    else:
        click.echo(
            f"No usage since {first_day}." if since else "No usage yet. It appears after a session's first turn."
        )


def _print_table(report: dict[str, Any]) -> None:
    from rich import box
    from rich.bar import Bar
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = 200
    narrow = console.width < 110
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    table.add_column(report["by"].capitalize(), overflow="fold", max_width=60)
    for heading in ("Requests", "Input", "Cache\nwrite", "Cache\nread", "Output", "Hits", "Cost"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("Tokens", no_wrap=True)

    def cells(name: str, row: dict[str, Any]) -> list[Text]:
        ratio = row["cache_hit_ratio"]
        return [
            Text("".join(char if char.isprintable() else " " for char in name)),
            Text(f"{row['requests']:,}"),
            *(Text(short_count(row[count]) if narrow else f"{row[count]:,}") for count in COUNTS),
            Text("-") if ratio is None else Text(percent(ratio), COLOURS[warmth(ratio)]),
            Text(cost_text(row)),
        ]

    largest = max(map(_tokens, report["rows"])) or 1
    for row in report["rows"]:
        bar = Bar(largest, 0, _tokens(row), width=BAR_WIDTH // 2 if narrow else BAR_WIDTH, color="cyan")
        table.add_row(*cells(row["key"], row), bar)
    table.add_row(*cells("Total", report | report["totals"]), style="bold")
    console.print(table)
    if any(row["cost_estimated"] for row in report["rows"]):
        click.echo("~ A share, by tokens, of a figure that spans rows; or the client guessed a model's price.")
    if report["unpriced_requests"]:
        click.echo(f"+ Requests with no cost yet: {report['unpriced_requests']:,}. The client reports it at exit.")


def _tokens(row: dict[str, Any]) -> int:
    return sum(row[count] for count in COUNTS)
