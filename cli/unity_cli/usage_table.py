"""A usage report as a table. Rich's own table takes longer to load and lay out than the whole report to make."""

import sys

import click
from rich.cells import cell_len, chop_cells, set_cell_size

from unity_core.wording import on_one_line
from unity_workflow.usage import percent, warmth
from unity_workflow.usage.figures import cost_text, short_count
from unity_workflow.usage.report import Total, UsageReport

HEADINGS = ("Requests", "Input", "Cache write", "Cache read", "Output", "Hits", "Cost")
NARROW_HEADINGS = ("Requests", "Input", "Write", "Read", "Output", "Hits", "Cost")
COLOURS = {"warm": "green", "partial": "yellow", "cold": "red"}
EIGHTHS = " ▏▎▍▌▋▊▉"
GAP = "  "
NARROW_BELOW, PIPED_WIDTH = 110, 200
NARROWEST_NAME, WIDEST_NAME = 10, 60


def print_table(report: UsageReport) -> None:
    screen = _screen_width()
    narrow = screen < NARROW_BELOW
    headings, bar_width = (NARROW_HEADINGS, 6) if narrow else (HEADINGS, 12)
    totals = [*report.rows.values(), report.whole]
    names = [*map(on_one_line, report.rows), "Total"]
    figures = [_figures(total, narrow) for total in totals]
    widths = [max(map(len, column)) for column in zip(headings, *figures, strict=True)]
    beside_name = sum(width + len(GAP) for width in (*widths, bar_width))
    room = max(NARROWEST_NAME, min(WIDEST_NAME, screen - beside_name))
    name_width = min(room, max(map(cell_len, (report.by, *names))))
    largest = max(total.tokens for total in report.rows.values()) or 1

    heading = [report.by.capitalize().ljust(name_width), *map(str.rjust, headings, widths), "Tokens"]
    lines = [click.style(GAP.join(heading), bold=True), "─" * (name_width + beside_name)]
    for name, total, own in zip(names, totals, figures, strict=True):
        first, *folded = chop_cells(name, name_width) or [""]
        *counts, hits, cost = map(str.rjust, own, widths)
        if total is report.whole:
            lines.append(click.style(GAP.join([set_cell_size(first, name_width), *counts, hits, cost]), bold=True))
            continue
        if total.hit_ratio is not None:
            hits = click.style(hits, COLOURS[warmth(total.hit_ratio)])
        bar = click.style(_bar(bar_width * total.tokens / largest), "cyan")
        lines += [GAP.join([set_cell_size(first, name_width), *counts, hits, cost, bar]), *folded]
    if any(total.estimated for total in totals):
        lines.append("~ A share, by tokens, of a figure that spans rows; or Claude Code guessed a model's price.")
    if report.whole.unpriced:
        lines.append(f"+ Requests with no cost yet: {report.whole.unpriced:,}. Claude Code reports it at exit.")
    click.echo("\n".join(lines))


def _screen_width() -> int:
    if not sys.stdout.isatty():
        return PIPED_WIDTH
    import shutil

    return shutil.get_terminal_size().columns


def _figures(total: Total, narrow: bool) -> list[str]:
    counts = [short_count(count) if narrow else f"{count:,}" for count in total.counts]
    hits = "-" if total.hit_ratio is None else percent(total.hit_ratio)
    return [f"{total.requests:,}", *counts, hits, cost_text(total)]


def _bar(cells: float) -> str:
    full, eighths = divmod(int(cells * 8), 8)
    return ("█" * full + EIGHTHS[eighths]).rstrip()
