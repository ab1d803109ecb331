"""`unity law`: see the LAWs, add one of your own, and try them."""

import os
import shlex
import sys
from typing import BinaryIO

import click

from unity_cli.commands.law_check import check
from unity_cli.common import echo_json, installed_project, json_option, warn
from unity_core import files
from unity_core.errors import UnityError
from unity_safety import laws
from unity_safety.action import RUN, UNRELATED, WRITE, Action, Replacement
from unity_safety.laws import counts, own_files, trial
from unity_safety.laws.terms import MAX_BYTES
from unity_workflow.actor import WorkflowActor
from unity_workflow.config import load_config

source_type = click.File("rb")


@click.group()
def law() -> None:
    """A LAW is a rule for the model that a hook checks. List them, add your own, and check commits against them."""


law.add_command(check)


@law.command("list")
@json_option
def list_laws(as_json: bool) -> None:
    """Show each LAW with its mode, and how often it refused or reminded on this machine."""
    project = installed_project()
    config = load_config(project)
    rows = [
        {
            "name": each.name,
            "mode": laws.mode(each, config),
            "refused": counts.read(project, each.name, counts.REFUSED),
            "reminded": counts.read(project, each.name, counts.REMINDED),
            "rule": each.rule,
            "file": each.terms.file if each.terms else None,
        }
        for each in config.law_book.laws
    ]
    if as_json:
        echo_json(rows)
    else:
        width = max((len(each.name) for each in config.law_book.laws), default=0)
        line = f"{{name:<{width}}}  {{mode:<8}}  {{refused:>7}}  {{reminded:>8}}  {{rule}}"
        click.secho(
            line.format(name="LAW", mode="Mode", refused="Refused", reminded="Reminded", rule="Rule"), bold=True
        )
        for row in rows:
            click.echo(line.format(**row))
    warn(config.problems)


@law.command()
@click.argument("name")
@click.option("--from", "source", type=source_type, metavar="FILE", help="The finished LAW; - is standard input.")
def new(name: str, source: BinaryIO | None) -> None:
    """Write .claude/laws/NAME.yml, as a commented start or from a finished LAW."""
    project = installed_project()
    path = own_files.create(
        project, name, source.read(MAX_BYTES + 1) if source else None, load_config(project).law_book
    )
    step = "It is in force." if source else "Fill it in: it is in force as soon as you save it."
    click.echo(f"Wrote {path}. {step}")
    click.echo("Try it with:  unity law test 'COMMAND'   or   unity law test --edit PATH --adds 'TEXT'")


@law.command(context_settings={"ignore_unknown_options": True})
@click.argument("command", nargs=-1)
@click.option("--edit", "path", metavar="PATH", help="Try a change of this file in place of a command.")
@click.option("--adds", "text", metavar="TEXT", default="", help="The text that the change adds.")
@click.option("--removes", "gone", metavar="TEXT", help="Text of the file that the change takes out.")
@click.option("--tool", "tool_name", metavar="NAME", help="Try a call of this tool in place of a command.")
@click.option("--draft", type=source_type, metavar="FILE", help="Try only this unsaved LAW; - is standard input.")
@click.option("--powershell", is_flag=True, help="Read the command as PowerShell.")
@json_option
def test(
    command: tuple[str, ...],
    path: str | None,
    text: str,
    gone: str | None,
    tool_name: str | None,
    draft: BinaryIO | None,
    powershell: bool,
    as_json: bool,
) -> None:
    """Say what the LAWs would do with a command, an edit or a tool. Nothing is run, changed or counted.

    Quote the command. Exits 1 if the call would be stopped.
    """
    if sum(map(bool, (command, path, tool_name))) != 1 or ((text or gone) and not path):
        raise click.UsageError("Give a command, or --tool NAME, or --edit PATH with or without --adds and --removes.")
    project = installed_project()
    source = draft.read(MAX_BYTES + 1) if draft else None
    actor = WorkflowActor(os.getcwd())
    actor.project = project
    if tool_name:
        action = Action(actor, UNRELATED, tool_name, rehearsal=True)
    elif path and gone:
        if gone not in files.read_text(path):
            raise UnityError(f"{path} does not hold the text of --removes.", fix="Name a file that does.")
        action = Action(actor, WRITE, "Edit", path=path, replacements=[Replacement(gone, text)], rehearsal=True)
    elif path:
        action = Action(actor, WRITE, "Edit", path=path, addition=text, rehearsal=True)
    else:
        tool = "PowerShell" if powershell else "Bash"
        line = command[0] if len(command) == 1 else shlex.join(command)
        action = Action(actor, RUN, tool, command=line, language=tool.lower(), rehearsal=True)
    outcome = trial.judge_by_laws(action, source)
    if as_json:
        echo_json({"verdict": outcome.verdict, "messages": outcome.messages})
    else:
        click.echo("\n".join([click.style(outcome.verdict, bold=True), *outcome.messages]))
    warn(outcome.warnings)
    sys.exit(outcome.verdict in ("refuse", "ask"))
