"""`unity rollback` and `unity uninstall`."""

import sys

import click

from unity_cli import report
from unity_cli.common import echo_json, json_option, target_argument
from unity_core import clients
from unity_core.errors import UnityError
from unity_core.wording import counted
from unity_installer import uninstall as removing
from unity_installer import user_hooks
from unity_installer.apply import rollback as undoing
from unity_installer.clients import adding
from unity_installer.target import Target, open_target
from unity_safety.undo.checkpoints.store import Store


@click.command()
@target_argument
@click.option("--yes", "-y", is_flag=True, help="Do not ask, even if this removes Unity.")
@json_option
def rollback(target: str | None, yes: bool, as_json: bool) -> None:
    """Undo the last install, update or uninstall.

    Your changes since then are kept. After .claude/ was wiped, it brings your files back. For what a command
    destroyed in the rest of the project, use `unity undo`.
    """

    def may_remove_unity(project: Target) -> bool:
        if yes or not sys.stdin.isatty():
            return True
        click.echo(
            f"The last run installed Unity in {project.root}, so this removes it, along with the guard.\n"
            "To bring back files that a command destroyed, answer no and run `unity undo`.",
            err=True,
        )
        return click.confirm("Remove Unity?", err=True)

    with report.nothing_changed_on_error():
        undone = undoing.rollback(target, may_remove_unity)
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
@click.option("--local", is_flag=True, help="Only take it off this clone: the files that git tracks stay.")
@click.option("--purge", is_flag=True, help="Also delete Unity's memory notes, usage, notes, backups and checkpoints.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask for confirmation.")
@click.option("--dry-run", is_flag=True, help="Show what would be removed, and write nothing.")
@json_option
def uninstall(
    target: str | None, whole_tool: bool, local: bool, purge: bool, yes: bool, dry_run: bool, as_json: bool
) -> None:
    """Remove Unity from a project, and put back the files that it replaced."""
    if whole_tool and (target or purge or local):
        raise click.UsageError("--global takes no TARGET, --local or --purge, which are about one project.")
    with report.nothing_changed_on_error():
        if whole_tool:
            _uninstall_tool(yes, dry_run, as_json)
            return
        folder = open_target(target)
        is_teams = removing.is_committed(folder)
        if is_teams and not local:
            _confirm_removal_for_team(folder, may_ask=not (yes or dry_run), err=as_json)
        if purge and not (yes or dry_run) and sys.stdin.isatty():
            click.confirm(f"Delete Unity's history and backups of {folder.root} for good?", abort=True, err=True)
        plan = removing.uninstall(folder, dry_run=dry_run, purge=purge, local=local)
    if as_json:
        echo_json({"target": str(folder.root), "dry_run": dry_run, **report.plan_json(plan)})
        return
    click.secho(f"{'Would remove' if dry_run else 'Removed'} Unity from {folder.root}.", bold=True)
    report.show_outcomes(plan, every=dry_run)
    if dry_run:
        click.echo("Nothing was written.")
    elif is_teams and local:
        click.echo(
            "The team's files stay, but nothing is guarded or checked in this clone. `unity install` joins again."
        )
    elif purge:
        click.echo("Your own files stay.")
    else:
        click.echo("Your files and notes stay; --purge deletes Unity's history. `unity rollback` puts Unity back.")
        if (checkpoints := Store(str(folder.root))).size:
            click.echo(
                f"Undo still holds copies of files that git lacks, such as any .env, in {checkpoints.folder}."
                "\nTo delete them, with the rest of Unity's history:  unity uninstall --purge"
            )
    if not dry_run and (shown := removing.shown_by_git(folder)):
        click.echo(f"git shows {counted(len(shown), 'file')} of your own in .claude/, such as {shown[0]}.")
    for root in user_hooks.missing_roots():
        click.echo(
            f"Your settings keep Unity's hooks for {root}. If it is gone for good:  unity projects --forget-missing"
        )


def _confirm_removal_for_team(folder: Target, *, may_ask: bool, err: bool) -> None:
    click.echo(
        "Your team shares Unity here, so this deletes files that git tracks. Once committed, that removes it for all.\n"
        "To take it off this clone only, and leave git clean:  unity uninstall --local",
        err=err,
    )
    if may_ask and sys.stdin.isatty():
        click.confirm(f"Delete the team's files in {folder.claude}?", abort=True, err=True)


def _uninstall_tool(yes: bool, dry_run: bool, as_json: bool) -> None:
    from unity_installer.tool import lifecycle

    dependents = [str(root) for root in lifecycle.dependents()]
    if dependents:
        heading = "These projects still run Unity's hooks. Without the tool, Claude Code refuses every command in them:"
        click.echo("\n  ".join([heading, *dependents]), err=as_json)
        asked = not (yes or dry_run)
        if asked and not (sys.stdin.isatty() and click.confirm("Remove the tool anyway?", err=True)):
            raise UnityError("The tool is still in use.", fix="Run `unity uninstall` in each first, or add --yes.")
    removed = []
    if not dry_run:
        lifecycle.require_managed()
        # First, since nothing can be imported once the tool is gone.
        unwired = [client.hooks_path for client in clients.OTHERS.values() if adding.remove(client)]
        unwired += [outcome.path for outcome in user_hooks.forget().outcomes]
        removed = lifecycle.remove() + [f"Unity's hooks in {path}" for path in unwired]
    if as_json:
        echo_json({"dependents": dependents, "removed": removed, "dry_run": dry_run})
    elif dry_run:
        click.echo("Would remove the tool and its slash commands. Nothing was written.")
    else:
        click.echo(
            "\n  ".join(["Removed the tool and its slash commands; backups and dispatch records stay.", *removed])
        )
