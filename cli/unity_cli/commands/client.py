"""`unity client`: the guard, undo and the LAWs in other coding agents."""

import os
import shutil

import click

from unity_cli import report
from unity_cli.common import current_project, echo_json, json_option
from unity_core.clients import OTHERS, Client
from unity_installer.clients import adding, entries, in_force
from unity_installer.doctor.problem import Problem

name_argument = click.argument("name", type=click.Choice(list(OTHERS), case_sensitive=False))


@click.group()
def client() -> None:
    """Use the guard, undo and the LAWs in Codex, Copilot CLI, Gemini CLI, Qwen Code and OpenCode."""


@client.command()
@name_argument
def add(name: str) -> None:
    """Put Unity's hooks into an agent's user settings.

    Do this once on each machine. The hooks act only in projects where you have run `unity install`.
    """
    chosen = OTHERS[name]
    with report.nothing_changed_on_error():
        changed = adding.add(chosen)
    click.secho(f"Unity's hooks {'are now' if changed else 'were already'} in {chosen.hooks_path}.", bold=True)
    problems = _problems(chosen)
    for problem in problems:
        click.echo(f"Left to do: {problem}")
    if not problems:
        click.echo(f"From its next session, {chosen.title} has the guard, undo and the LAWs in your Unity projects.")


@client.command()
@name_argument
def remove(name: str) -> None:
    """Take Unity's hooks out of an agent's settings. Your own entries stay."""
    chosen = OTHERS[name]
    with report.nothing_changed_on_error():
        moves_others = name == "codex" and entries.precede_others(chosen, adding.text_of(chosen.hooks_path))
        had_them = adding.remove(chosen)
    click.echo(f"Unity's hooks {'are out of' if had_them else 'were not in'} {chosen.hooks_path}.")
    if moves_others:
        click.echo("Your hooks that came after them have moved up, so Codex skips them until you trust them again.")


@client.command("list")
@json_option
def list_clients(as_json: bool) -> None:
    """Show which agents Unity serves on this machine."""
    rows = []
    for each in OTHERS.values():
        is_installed, is_added = bool(shutil.which(each.name)), adding.is_added(each)
        problems = _problems(each) if is_added else []
        is_in_force = is_added and not any(problem.failing for problem in problems)
        facts = {"name": each.name, "installed": is_installed, "added": is_added, "in_force": is_in_force}
        rows.append(facts | {"file": each.hooks_path, "problems": list(map(vars, problems))})
        if not as_json:
            click.echo(f"{each.name:<9} {_state(each, is_installed, is_added, is_in_force)}")
            for problem in problems:
                click.echo(f"          {problem.problem}\n            fix: {problem.fix}")
    if as_json:
        echo_json(rows)


def _state(chosen: Client, is_installed: bool, is_added: bool, is_in_force: bool) -> str:
    if is_added:
        return f"added, in {chosen.hooks_path}" if is_in_force else "added, but not in force"
    return f"not added (unity client add {chosen.name})" if is_installed else "not installed"


def _problems(chosen: Client) -> list[Problem]:
    project = current_project()
    return in_force.problems(chosen, project.root if project.installed else os.getcwd())
