"""`unity config`."""

from __future__ import annotations

import json
from pathlib import Path

import click

from unity_cli import report
from unity_cli.common import current_project, echo_json, installed_project, json_option
from unity_core.errors import UnityError
from unity_core.project import CONFIG, Project
from unity_installer import configure
from unity_installer.blobs import read_blob
from unity_installer.plan import Action, strict_config


def _complete_key(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    return [key for key in configure.options_of(current_project()) if key.startswith(typed)]


key_argument = click.argument("key", shell_complete=_complete_key)


@click.group()
def config() -> None:
    """Read and change this project's settings."""


@config.command("list")
@json_option
def list_settings(as_json: bool) -> None:
    """Show every setting, with its value and meaning."""
    project = installed_project()
    values = _values(project)
    if as_json:
        echo_json(values)
        return
    for key, option in configure.options_of(project).items():
        default = "" if values[key] == option.default else f"  (default: {_shown(option.default)})"
        click.echo(f"{click.style(key, bold=True)} = {_shown(values[key])}{default}")
        click.secho(f"    {option.about}", dim=True)


@config.command()
@key_argument
@json_option
def get(key: str, as_json: bool) -> None:
    """Print one setting."""
    project = installed_project()
    value = _values(project)[configure.find_option(project, key)[0]]
    click.echo(json.dumps(value) if as_json else _shown(value))


@config.command("set")
@key_argument
@click.argument("values", metavar="VALUE...", nargs=-1, required=True)
def set_setting(key: str, values: tuple[str, ...]) -> None:
    """Change a setting. A list takes one VALUE for each member, or a JSON list."""
    project = installed_project()
    key, option = configure.find_option(project, key)
    if isinstance(option.default, list):
        _save(project, key, _members(values))
    elif len(values) > 1:
        raise click.UsageError(f"{key} takes one value.")
    else:
        _save(project, key, values[0])


@config.command()
@key_argument
@click.argument("values", metavar="VALUE...", nargs=-1, required=True)
def add(key: str, values: tuple[str, ...]) -> None:
    """Add members to a setting that is a list."""
    project = installed_project()
    key, _ = configure.find_option(project, key)
    if not isinstance(members := _values(project)[key], list):
        raise UnityError(f"{key} is not a list.", fix=f"Change it with:  unity config set {key} VALUE")
    _save(project, key, list(dict.fromkeys([*members, *values])))


@config.command()
@key_argument
def unset(key: str) -> None:
    """Return a setting to its default."""
    project = installed_project()
    _save(project, configure.find_option(project, key)[0], None)


def _members(values: tuple[str, ...]) -> object:
    try:
        parsed = json.loads(values[0]) if len(values) == 1 else None
    except ValueError:
        parsed = None
    return parsed if isinstance(parsed, list) else [value for value in values if value]


def _save(project: Project, key: str, value: object) -> None:
    with report.nothing_changed_on_error():
        plan = configure.set_values(project, {key: value})
    click.echo(f"{key} = {_shown(_values(project)[key])}")
    plan.outcomes = [outcome for outcome in plan.outcomes if outcome.action not in (Action.KEPT, Action.SKIPPED)]
    report.show_outcomes(plan)


def _values(project: Project) -> dict[str, object]:
    chosen = strict_config(read_blob(Path(project.path(CONFIG)))).chosen
    return {key: chosen.get(key, option.default) for key, option in configure.options_of(project).items()}


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
