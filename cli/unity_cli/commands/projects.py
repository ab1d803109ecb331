"""`unity projects`, and what `unity update --all` shows."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from unity_cli import report
from unity_cli.common import echo_json, json_option
from unity_core.wording import counted
from unity_installer import all_projects
from unity_installer.all_projects import Listed, Updated
from unity_installer.plan.outcomes import Treatment
from unity_installer.record import Template
from unity_installer.request import InstallRequest
from unity_installer.source.template import Supplier

NONE_YET = "Unity is installed in no project on this machine. Run `unity install` in one."
BEHIND = {True: "yes", False: "no", None: "?"}


@click.command()
@click.option("--offline", is_flag=True, help="Do not ask the sources whether there is something newer.")
@click.option("--forget-missing", is_flag=True, help="First drop the projects whose folder is gone.")
@json_option
def projects(offline: bool, forget_missing: bool, as_json: bool) -> None:
    """List the projects that have Unity: their version, whether there is a newer one, and any problem."""
    if forget_missing:
        forgotten, plan = all_projects.forget_missing()
        if not as_json:
            report.show_notes([f"Forgot {root}. Its backups stay." for root in forgotten])
            report.show_outcomes(plan)
    listed = list(all_projects.survey(None if offline else Supplier(report.progress)))
    if as_json:
        echo_json([_listed_json(each) for each in listed])
        return
    if not listed:
        click.echo(NONE_YET)
        return
    rows = [[_short(each.root), _ref(each.template), BEHIND[each.behind], _health(each)] for each in listed]
    _table(["PROJECT", "REF", "BEHIND", "HEALTH"], rows)
    for each in listed:
        _details(each.root, each.problems)
    if any(each.behind for each in listed):
        click.echo("\nNext: `unity update --all` brings each up to date on its own ref.")


def update_all(request: InstallRequest, as_json: bool) -> None:
    updates = list(all_projects.update(request))
    if as_json:
        echo_json([_updated_json(each, request.dry_run) for each in updates])
    elif not updates:
        click.echo(NONE_YET)
    else:
        for each in updates:
            _details(each.root, _remarks(each))
        click.echo()
        rows = [
            [_short(each.root), _ref(each.result.template if each.result else None), _verdict(each, request.dry_run)]
            for each in updates
        ]
        _table(["PROJECT", "REF", "RESULT"], rows)
    if any(each.failure for each in updates):
        sys.exit(1)


def _listed_json(listed: Listed) -> dict[str, object]:
    origin = report.template_json(listed.template) if listed.template else {}
    health = {"behind": listed.behind, "healthy": not listed.problems, "problems": listed.problems}
    return {"target": str(listed.root), **origin, **health}


def _updated_json(updated: Updated, dry_run: bool) -> dict[str, object]:
    result = report.result_json(updated.result, dry_run) if updated.result else {"target": str(updated.root)}
    return result | {"error": updated.failure or None, "skipped": updated.skipped or None}


def _remarks(updated: Updated) -> list[str]:
    if not (result := updated.result):
        return [updated.failure or updated.skipped]
    conflicts = [f"{each.path}: {each.detail}" for each in result.plan.outcomes if each.action is Treatment.CONFLICT]
    return [*conflicts, *(result.notes if result.changed else ()), *result.warnings]


def _verdict(updated: Updated, dry_run: bool) -> str:
    if not (result := updated.result):
        return "failed" if updated.failure else "skipped"
    if not result.changed:
        return "up to date"
    actions = [outcome.action for outcome in result.plan.outcomes]
    changed = sum(action not in (Treatment.KEPT, Treatment.SKIPPED) for action in actions)
    parts = [f"{'would update' if dry_run else 'updated'} {counted(changed, 'file')}"]
    if Treatment.CONFLICT in actions:
        parts.append(counted(actions.count(Treatment.CONFLICT), "conflict"))
    if result.template.shared and not dry_run:
        parts.append("to commit")
    return ", ".join(parts)


def _health(listed: Listed) -> str:
    return counted(len(listed.problems), "problem") if listed.problems else "ok"


def _ref(template: Template | None) -> str:
    if not template:
        return "-"
    ref = template.commit[:12] if template.ref == template.commit else template.ref or "bundled"
    return f"{ref} + {counted(len(template.overlays), 'overlay')}" if template.overlays else ref


def _short(root: Path) -> str:
    return str("~" / root.relative_to(Path.home())) if root.is_relative_to(Path.home()) else str(root)


def _details(root: Path, remarks: Sequence[str]) -> None:
    if remarks:
        click.secho(f"\n{_short(root)}", bold=True)
    for line in "\n".join(remarks).splitlines():
        click.echo(f"  {line}")


def _table(heading: list[str], rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(heading, *rows, strict=True)]
    for row in (heading, *rows):
        line = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        click.secho(line.rstrip(), bold=row is heading)
