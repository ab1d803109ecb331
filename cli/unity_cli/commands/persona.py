"""`unity persona`: see, choose and make the voices that the model speaks in."""

import click

from unity_cli.common import echo_json, installed_project, json_option
from unity_core.parts import PERSONAS
from unity_workflow import persona as personas


@click.group()
def persona() -> None:
    """A persona sets the tone of the model's replies. See, choose or make one."""


@persona.command("list")
@json_option
def list_(as_json: bool) -> None:
    """Show the personas, with a star on the current one."""
    project = installed_project(PERSONAS)
    current, names = personas.current(project), list(personas.available(project))
    if as_json:
        return echo_json({"current": current, "available": names})
    for name in (*names, personas.OFF):
        click.echo(f"{'*' if name == current else ' '} {name}")


@persona.command()
@click.argument("name")
def use(name: str) -> None:
    """Choose a persona for this project, or `off` for none."""
    click.echo(f"The persona is now {personas.choose(installed_project(PERSONAS), name)}.")


@persona.command()
@click.argument("name")
@click.argument("voice")
def new(name: str, voice: str) -> None:
    """Save a new persona and switch to it. VOICE describes the tone; with -, it is read from standard input."""
    project = installed_project(PERSONAS)
    if voice == "-":
        voice = click.open_file("-", encoding="utf-8-sig", errors="replace").read()
    path = personas.create(project, name, voice)
    name = personas.choose(project, name)
    click.echo(f"Saved {path} and switched to it. Come back to it at any time with /unity {name}")
