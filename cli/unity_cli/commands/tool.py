"""`unity upgrade`, and the hidden `unity bootstrap` with which a new environment takes over."""

import contextlib
import os
import shlex
import shutil
from importlib.metadata import version
from pathlib import Path

import click

from unity_cli import report
from unity_cli.commands import install
from unity_cli.common import current_project, echo_json, json_option, target_argument
from unity_core.errors import UnityError
from unity_core.system import platforms
from unity_installer.record import load_machine
from unity_installer.source import template
from unity_installer.source.location import choose_source, with_login
from unity_installer.tool import environment, launchers, lifecycle, windows


@click.command()
@click.argument("branch", required=False)
@click.option("--source", metavar="URL", help="The git repository to take the tool from.")
@json_option
def upgrade(branch: str | None, source: str | None, as_json: bool) -> None:
    """Install the newest version of the tool. Every project's hooks use it at once."""
    install.refuse_url(branch)
    try:
        chosen_earlier = load_machine(Path(current_project().claude_dir)).source
    except UnityError:
        chosen_earlier = None  # A record too new to read is a reason to upgrade, not an obstacle.
    try:
        chosen = choose_source(source, chosen_earlier)
        revision, changed = lifecycle.upgrade(chosen and with_login(chosen), branch, report.progress)
    except UnityError as error:
        error.state = "The tool that you had still works."
        raise
    if as_json:
        echo_json({"ref": revision.ref, "commit": revision.commit, "changed": changed})
    elif changed:
        click.secho(f"Upgraded the tool to {revision.ref}, commit {revision.commit[:12]}.", bold=True)
        click.echo("Next: run `unity update` in each project.")
    else:
        click.echo(f"The tool is up to date with {revision.ref}, commit {revision.commit[:12]}.")


@click.command(hidden=True)
@click.option("--clone", type=click.Path(path_type=Path), help="The clone that install-globally ran in.")
@click.option("--commit", help="The commit that `unity upgrade` built.")
@click.option("--repair", is_flag=True, help="It is the same tool, on another Python.")
@target_argument
def bootstrap(clone: Path | None, commit: str | None, repair: bool, target: str | None) -> None:
    """Make this environment the tool. Older tools call this when they upgrade, so its options must stay."""
    install.refuse_url(target)
    if clone:
        commit = lifecycle.clone_commit(clone)
    elif repair:
        commit = environment.load_tool().get("commit")
    source = lifecycle.source_of_clone(clone) if clone else None
    launchers.isolate()
    lifecycle.check_guard()
    kept = lifecycle.publish(commit, source)
    with contextlib.suppress(UnityError, OSError):  # Without it, the first install is only slower.
        template.fill_cache(clone, source)
    unity = environment.program("unity")
    click.secho(
        f"Installed unity {version('unity-workflow')} as {unity}, with /unity-install and /unity-update.", bold=True
    )
    if source:
        click.echo(f"Updates will come from {source.name}.")
    for path in kept:
        click.echo(f"What had that name before is now {path}.")
    _path_hint(unity)
    if target:
        click.echo()
        install.run("install", target=target, ref=commit, clone=commit and str(clone))
    elif not repair:
        click.echo("Next: run `unity install` in a project, or type /unity-install in Claude Code.")


def _path_hint(unity: Path) -> None:
    found = shutil.which("unity")
    if found and os.path.samefile(found, unity):
        return
    if windows.add_to_path(unity.parent):
        return click.echo(f"Added {unity.parent} to your Path. Open a new terminal to use it.")
    problem = f"{found} comes before it on your PATH" if found else f"{unity.parent} is not on your PATH"
    if platforms.WINDOWS:
        fix = "Put that folder first in Path, under 'Edit environment variables for your account'."
    else:
        fix = f'Add this to your shell profile:  export PATH={shlex.quote(str(unity.parent))}:"$PATH"'
    click.secho(f"{problem}. Hooks and slash commands work anyway.\n  {fix}", fg="yellow")
