"""`unity config`."""

import json

import click

from unity_cli.common import current_project, echo_json, installed_project, json_option, warn
from unity_core.config import DEFAULT, Config
from unity_core.config.edits import ADD, SET, UNSET, Edit
from unity_core.config.layers import LOCAL
from unity_core.errors import UnityError
from unity_workflow.config import load_config


def _complete_key(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    return [key for key in load_config(current_project()).options if key.startswith(typed)]


key_argument = click.argument("key", shell_complete=_complete_key)
values_argument = click.argument("values", metavar="VALUE...", nargs=-1, required=True)
local_option = click.option("--local", is_flag=True, help="For you alone: it stays out of the team's files.")


@click.group()
def config() -> None:
    """Read and change this project's settings."""


@config.command("list")
@json_option
def list_settings(as_json: bool) -> None:
    """Show every setting: its value, where that comes from, and its meaning."""
    settings = _sound_settings()
    if as_json:
        echo_json({key: settings.get(key) for key in settings.options})
        return
    for key, option in settings.options.items():
        source = settings.source(key)
        origin = source if source == DEFAULT else f"{source}; default: {_shown(option.default)}"
        click.echo(f"{click.style(key, bold=True)} = {_shown(settings.get(key))}  ({origin})")
        click.secho(f"    {option.about}", dim=True)


@config.command()
@key_argument
@json_option
def get(key: str, as_json: bool) -> None:
    """Print one setting."""
    settings = _sound_settings()
    value = settings.get(settings.require(key))
    click.echo(json.dumps(value) if as_json else _shown(value))


@config.command("set")
@key_argument
@values_argument
@local_option
def set_setting(key: str, values: tuple[str, ...], local: bool) -> None:
    """Change a setting. A list takes one VALUE for each member, or a JSON list."""
    _save(Edit(SET, key, values, local=local))


@config.command()
@key_argument
@values_argument
@local_option
def add(key: str, values: tuple[str, ...], local: bool) -> None:
    """Add values to a setting that is a list."""
    _save(Edit(ADD, key, values, local=local))


@config.command()
@key_argument
@local_option
def unset(key: str, local: bool) -> None:
    """Return a setting to its default or, with --local, to the project's value."""
    _save(Edit(UNSET, key, local=local))


def _save(edit: Edit) -> None:
    # The model reads settings all day, and only writing them needs the installer.
    from unity_cli import report
    from unity_installer import configure
    from unity_installer.plan.outcomes import Treatment

    project = installed_project()
    with report.nothing_changed_on_error():
        plan = configure.save(project, [edit], edit.layer)
    settings = load_config(project)
    if not (key := settings.find(edit.key)):
        return click.echo(f"Removed {edit.key}, which is not a setting.")
    click.echo(f"{key} = {_shown(settings.get(key))}")
    if edit.layer != LOCAL and settings.source(key) == LOCAL:
        click.echo(f"You have a value of your own for it. Drop it with:  unity config unset --local {key}")
    plan.outcomes = [outcome for outcome in plan.outcomes if outcome.action not in (Treatment.KEPT, Treatment.SKIPPED)]
    report.show_outcomes(plan)


def _sound_settings() -> Config:
    settings = load_config(installed_project())
    if settings.errors:
        raise UnityError("\n".join(settings.errors), state="Until then, the hooks keep to the last good settings.")
    warn(settings.problems)
    return settings


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
