"""`unity dispatch start`."""

import os
import shlex
from typing import Any, BinaryIO

import click

from unity_cli.commands.dispatch import following, text
from unity_cli.common import echo_json, json_option
from unity_core.errors import UnityError
from unity_core.parts import DISPATCH
from unity_core.project import find_project
from unity_dispatch import api, launchers
from unity_dispatch.request import DEFAULT_VERIFY_RETRIES, MAX_SPEC_BYTES, decode_spec


def _split_options(_ctx: click.Context, _param: click.Parameter, given: tuple[str, ...]) -> list[str]:
    try:
        return [word for options in given for word in shlex.split(options)]
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def _launcher(named: str | None, slurm: bool, sbatch: list[str]) -> str:
    if slurm and named not in (None, "slurm"):
        raise UnityError(f"--slurm and --launcher {named} cannot be used together.")
    if sbatch and not slurm and named != "slurm":
        raise UnityError("--sbatch needs --slurm.")
    return "slurm" if slurm else named or launchers.DEFAULT


@click.command()
@click.option("-p", "--spec", metavar="TASK", help="The task.")
@click.option("--spec-file", type=click.File("rb"), help="Read the task from a file, or with - from stdin.")
@click.option("-n", "--name", help="A kebab-case key. The same name resumes the same session.")
@click.option("--new", is_flag=True, help="Start a fresh session under this name.")
@click.option("--resume", metavar="UUID", help="Continue this session.")
@click.option("--session-id", metavar="UUID", help="Start a fresh session with this id.")
@click.option("-w", "--cwd", metavar="FOLDER", help="Where it works. Default: the name's folder, or this one.")
@click.option("--worktree", is_flag=True, help="Work in a new git worktree, made from the local HEAD.")
@click.option("--branch", metavar="NAME", help="The name of the worktree's new branch. Implies --worktree.")
@click.option("--base", metavar="REF", help="Make the worktree from this, and not from HEAD. Implies --worktree.")
@click.option("--verify", metavar="COMMAND", help="The check that the work must pass. Default: verify.command.")
@click.option(
    "--verify-retries",
    metavar="N",
    type=click.IntRange(0),
    help=f"How often a failed check goes back to the session. Default: {DEFAULT_VERIFY_RETRIES}.",
)
@click.option("--keep-options", is_flag=True, help="Use the permissions, budget and launcher of the last run again.")
@click.option("--model", help="The model to use.")
@click.option("--group", help="A kebab-case heading for `list` and the board.")
@click.option("--allow", metavar="RULE", multiple=True, help="Add a permission rule, such as 'Bash(pytest:*)'.")
@click.option("--bypass", is_flag=True, help="Skip permission checks (bypassPermissions).")
@click.option("--plan", is_flag=True, help="Keep IMPLEMENTATION_PLAN.md, and do its most important task.")
@click.option("--progress", is_flag=True, help="Read PROGRESS.md first, and add to it afterwards.")
@click.option("--ralph", metavar="N", type=click.IntRange(1), help="Work through the plan in up to N fresh rounds.")
@click.option("--push", is_flag=True, help="Push the branch after each round.")
@click.option("--budget-usd", type=float, metavar="DOLLARS", help="Cap the cost of the whole run.")
@click.option("--teams", is_flag=True, help="No confirmation gates; parallel workers and one reviewer.")
@click.option("--interactive", is_flag=True, help="An ordinary session, which `attach` opens.")
@click.option("-a", "--agent", help="The agent that the webhook notifies. Default: main.")
@following.host_option
@click.option("--launcher", type=click.Choice(list(launchers.LAUNCHERS)), help="What runs it. Default: tmux.")
@click.option("--launcher-options", metavar="OPTIONS", multiple=True, callback=_split_options, help="For the launcher.")
@click.option("--slurm", is_flag=True, help="Queue it as a Slurm job.")
@click.option(
    "--sbatch", metavar="OPTIONS", multiple=True, callback=_split_options, help="For sbatch, as in --sbatch=--time=60."
)
@click.option("--clean", is_flag=False, flag_value="", metavar="[NAME]", help="The same as the `clean` command.")
@click.option("--clean-all", is_flag=True, help="The same as `clean --all`.")
@json_option
@click.argument("claude_args", metavar="[-- CLAUDE_ARGS...]", nargs=-1)
@click.pass_context
def start(
    ctx: click.Context,
    /,
    spec: str | None,
    spec_file: BinaryIO | None,
    name: str | None,
    cwd: str | None,
    host: str | None,
    launcher: str | None,
    launcher_options: list[str],
    slurm: bool,
    sbatch: list[str],
    clean: str | None,
    clean_all: bool,
    as_json: bool,
    allow: tuple[str, ...],
    claude_args: tuple[str, ...],
    **options: Any,
) -> None:
    """Start a session on a task, or send feedback to one by its name."""
    if clean is not None or clean_all:
        if spec is not None or spec_file:
            raise click.UsageError("Clean and start in two commands; --new starts a name afresh.")
        names = tuple(filter(None, [clean or name]))
        ctx.invoke(following.clean, names=names, everything=clean_all, host=host, as_json=as_json)
        return
    if not host:
        find_project(cwd or os.getcwd()).require_part(DISPATCH)
    if (spec is None) == (spec_file is None):
        raise click.UsageError("Give the task with either -p or --spec-file.")
    try:
        data = spec_file.read(MAX_SPEC_BYTES + 1) if spec_file else os.fsencode(spec or "")
        request = api.Request(
            spec=decode_spec(data, "The task"),
            name=api.new_name() if name is None else name,
            caller_cwd=os.getcwd(),
            cwd=cwd if host or not cwd else os.path.abspath(os.path.expanduser(cwd)),
            parent=following.calling_session() or None,
            launcher=_launcher(launcher, slurm, sbatch),
            launcher_options=[*launcher_options, *sbatch],
            allow=list(allow),
            claude_args=list(claude_args),
            **options,
        )
    except UnityError as error:
        raise click.UsageError(str(error)) from None
    started = api.start(request, host)
    for note in started["notes"]:
        click.echo(f"note: {text.harmless(note)}", err=True)
    if as_json:
        echo_json(started)
    else:
        text.show(text.started(started))
