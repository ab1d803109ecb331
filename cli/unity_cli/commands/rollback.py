"""`unity rollback` and `unity uninstall`."""

from __future__ import annotations

import sys

import click

from unity_cli import report
from unity_cli.common import echo_json, json_option, target_argument
from unity_core.errors import UnityError
from unity_installer import uninstall as removing
from unity_installer import user_hooks
from unity_installer.apply import rollback as undoing
from unity_installer.target import open_target


@click.command()
@target_argument
@json_option
def rollback(target: str | None, as_json: bool) -> None:
    """Undo the last install, update or uninstall.

    Your changes since then are kept. After .claude/ was wiped, it brings your files back from the last backup.
    """
    with report.nothing_changed_on_error():
        undone = undoing.rollback(target)
    if as_json:
        summary = {"target": str(undone.target.root), "summary": undone.summary, "notes": undone.notes}
        echo_json(summary | report.plan_json(undone.plan))
        return
    click.secho(f"{undone.summary} in {undone.target.root}.", bold=True)
    report.show_outcomes(undone.plan)
    report.show_notes(undone.notes)


@click.command()
@target_argument
@click.option("--global", "whole_tool", is_flag=True, help="Remove the tool and its slash commands from this machine.")
@click.option("--yes", "-y", is_flag=True, help="With --global: go ahead although projects still depend on the tool.")
@click.option("--dry-run", is_flag=True, help="Show what would be removed, and write nothing.")
@json_option
def uninstall(target: str | None, whole_tool: bool, yes: bool, dry_run: bool, as_json: bool) -> None:
    """Remove Unity from a project, and put back what it displaced."""
    if whole_tool and target:
        raise click.UsageError("--global takes no TARGET.")
    with report.nothing_changed_on_error():
        if whole_tool:
            _uninstall_tool(yes, dry_run, as_json)
            return
        folder = open_target(target)
        plan = removing.uninstall(folder, dry_run=dry_run)
    if as_json:
        echo_json({"target": str(folder.root), "dry_run": dry_run, **report.plan_json(plan)})
        return
    click.secho(f"{'Would remove' if dry_run else 'Removed'} Unity from {folder.root}.", bold=True)
    report.show_outcomes(plan, every=dry_run)
    click.echo("Nothing was written." if dry_run else "Your own files and memory stay. `unity rollback` undoes this.")


def _uninstall_tool(yes: bool, dry_run: bool, as_json: bool) -> None:
    from unity_installer.tool import lifecycle

    dependents = [str(root) for root in lifecycle.dependents()]
    if dependents:
        heading = (
            "These projects still run Unity's hooks. Without the tool, the client refuses every shell command in them:"
        )
        click.echo("\n  ".join([heading, *dependents]), err=as_json)
        asked = not (yes or dry_run)
        if asked and not (sys.stdin.isatty() and click.confirm("Remove the tool anyway?", err=True)):
            raise UnityError("The tool is still in use.", fix="Run `unity uninstall` in each first, or add --yes.")
    removed = []
    if not dry_run:
        removed = lifecycle.remove()
        removed += [f"Unity's hooks in {outcome.path}" for outcome in user_hooks.forget().outcomes]
    if as_json:
        echo_json({"dependents": dependents, "removed": removed, "dry_run": dry_run})
    elif dry_run:
        click.echo("Would remove the tool and its slash commands. Nothing was written.")
    else:
        click.echo(
            "\n  ".join(["Removed the tool and its slash commands; backups and dispatch records stay.", *removed])
        )
