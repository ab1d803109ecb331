"""What several commands need: the project they act on, `--json`, and warnings."""

import json
import os

import click

from unity_core import parts
from unity_core.errors import UnityError
from unity_core.project import Project, find_project

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
target_argument = click.argument("target", required=False, type=click.Path(readable=False))


def echo_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def warn(warnings: list[str]) -> None:
    for warning in warnings:
        click.echo(f"warning: {warning}", err=True)


def current_project() -> Project:
    """The project around the current folder, whether or not Unity is installed in it."""
    return find_project(os.getcwd())


def installed_project(part: str = parts.SAFETY) -> Project:
    project = current_project()
    if not project.installed:
        raise UnityError(f"Unity is not installed in {project.root}.", fix="Install it with:  unity install")
    project.require_part(part)
    return project
