"""`unity setup`: save the answers to `/setup`."""

import time

import click

from unity_cli.common import echo_json, installed_project, json_option
from unity_core import files
from unity_core.config.edits import SET, Edit
from unity_core.parts import PERSONAS
from unity_core.project import USER_FILE, Project
from unity_installer import configure
from unity_safety import laws
from unity_workflow import persona
from unity_workflow.config import load_config
from unity_workflow.toolchains import likely_test_command

COMPLETE = ".setup-complete"


@click.command()
@click.option("--name", help="What to call you.")
@click.option("--role", help="What you do on this project.")
@click.option("--about", help="Anything else that the model should know about you.")
@click.option("--git-flow/--no-git-flow", default=None, help="Whether work stays off the protected branches.")
@click.option("--law", "chosen", multiple=True, metavar="NAME=MODE", help="enforce, ask, remind or off; repeatable.")
@click.option("--persona", "voice", metavar="NAME", help="A persona's name, or off.")
@click.option("--verify", metavar="COMMAND", help="The check that finished work must pass; empty for none.")
@click.option("--verify-when", metavar="MOMENTS", help="When it runs: any of task, commit and stop, with commas.")
@click.option("--show", is_flag=True, help="Only show the current answers.")
@json_option
def setup(
    git_flow: bool | None,
    chosen: tuple[str, ...],
    voice: str | None,
    verify: str | None,
    verify_when: str | None,
    show: bool,
    as_json: bool,
    **who: str | None,
) -> None:
    """Save who you are, Git Flow, the LAWs, the check and the persona. What you leave out stays as it is."""
    project = installed_project()
    values = {} if git_flow is None else {"laws.git-flow": "enforce" if git_flow else "off"}
    for pair in chosen:
        name, equals, mode = pair.partition("=")
        if not equals:
            raise click.BadParameter(f"{pair!r} is not NAME=MODE, as in no-tests=enforce.", param_hint="--law")
        values[f"laws.{name.strip()}"] = mode
    if verify is not None:
        values["verify.command"] = verify
    if verify_when is not None:
        values["verify.when"] = verify_when
    told = {key: value for key, value in who.items() if value is not None}
    if show and (values or told or voice):
        raise click.UsageError("--show saves nothing, so it takes no answers.")
    if not show:
        _save(project, told, values, voice)
    _report(project, as_json, saved=not show)


def _save(project: Project, told: dict[str, str], values: dict[str, str], voice: str | None) -> None:
    # Whatever can be wrong is checked before the first write.
    user = files.read_object(project.path(USER_FILE)) | told
    voice = voice and persona.checked(project, voice)
    configure.save(project, [Edit(SET, key, [value]) for key, value in values.items()])
    files.write_atomic(project.path(USER_FILE), files.dump_json(user), mode=0o600)
    if voice:
        persona.choose(project, voice)
    files.write_atomic(project.path(COMPLETE), time.strftime("%Y-%m-%d\n"))


def _report(project: Project, as_json: bool, saved: bool) -> None:
    config = load_config(project)
    all_laws = config.law_book.laws
    verify, suggested = config.get("verify.command"), likely_test_command(project.work_root)
    when = config.get("verify.when")
    if as_json:
        modes = {law.name: laws.mode(law, config) for law in all_laws}
        user = files.read_object(project.path(USER_FILE))
        check = {"verify": verify or None, "suggested_verify": suggested or None, "verify_when": when}
        return echo_json({"user": user, "persona": persona.current(project), "laws": modes} | check)
    if saved:
        click.echo("Saved.")
    click.echo(persona.about_user(project) or "User: not given")
    if PERSONAS in project.parts:
        click.echo(f"Persona: {persona.current(project)} (of {', '.join([*persona.available(project), persona.OFF])})")
    offer = f" (this project's tests seem to run with: {suggested})" if suggested else ""
    click.echo(f"Check: {verify or 'none' + offer}")
    click.echo(f"It runs at: {', '.join(when) or 'no moment'} (of task, commit and stop)")
    for law in all_laws:
        click.echo(f"{law.name:<24}{laws.mode(law, config):<9}{law.rule}")
