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

HELP_SECTIONS = {
    "Everyday options": ("spec", "name", "worktree", "verify", "allow"),
    "The session": ("spec_file", "interactive", "model", "budget_usd", "verify_retries", "bypass"),
    "Folder and branch": ("cwd", "branch", "base", "push"),
    "Continuing": ("keep_options", "new", "resume", "session_id"),
    "Long jobs": ("plan", "ralph", "progress", "teams"),
    "Other machines": ("host", "slurm", "sbatch", "launcher", "launcher_options"),
}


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


class WithSections(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        rows = {option.name: row for option in options if (row := option.get_help_record(ctx))}
        sections = {title: [rows.pop(name) for name in names] for title, names in HELP_SECTIONS.items()}
        for title, section in (sections | {"Other options": list(rows.values())}).items():
            with formatter.section(title):
                formatter.write_dl(section)


@click.command(cls=WithSections)
@click.option("-p", "--spec", metavar="TASK", help="What the session should do.")
@click.option("--spec-file", type=click.File("rb"), help="Read the task from a file, or with - from stdin.")
@click.option("-n", "--name", help="Such as fix-login. Use it again to send feedback to the same session.")
@click.option("--new", is_flag=True, help="Start a new session, though the name is in use.")
@click.option("--resume", metavar="UUID", help="Continue this Claude Code session.")
@click.option("--session-id", metavar="UUID", help="Start a new session with this id.")
@click.option("-w", "--cwd", metavar="FOLDER", help="Where it works. Default: the name's folder, or this one.")
@click.option("--worktree", is_flag=True, help="Work in a new git worktree, made from the local HEAD.")
@click.option("--branch", metavar="NAME", help="The name of the worktree's new branch. Implies --worktree.")
@click.option("--base", metavar="REF", help="Make the worktree from this, and not from HEAD. Implies --worktree.")
@click.option("--verify", metavar="COMMAND", help="A test that the work must pass. Default: verify.command.")
@click.option(
    "--verify-retries",
    metavar="N",
    type=click.IntRange(0),
    help=f"How often a failed check goes back to the session. Default: {DEFAULT_VERIFY_RETRIES}.",
)
@click.option("--keep-options", is_flag=True, help="For feedback: reuse the last run's permissions, budget and flags.")
@click.option("--model", help="The model to use.")
@click.option("--group", help="A heading to put it under, in `list` and the board.")
@click.option("--allow", metavar="RULE", multiple=True, help="Add a permission rule, such as 'Bash(pytest:*)'.")
@click.option("--bypass", is_flag=True, help="Skip permission checks (bypassPermissions).")
@click.option("--plan", is_flag=True, help="Write or update IMPLEMENTATION_PLAN.md, and do its top task.")
@click.option("--progress", is_flag=True, help="Read PROGRESS.md first, and add to it afterwards.")
@click.option(
    "--ralph",
    metavar="N",
    type=click.IntRange(1),
    help="Work through IMPLEMENTATION_PLAN.md, one task in each of up to N sessions.",
)
@click.option("--push", is_flag=True, help="Push the branch after each session.")
@click.option("--budget-usd", type=float, metavar="DOLLARS", help="Stop when the run has cost this much.")
@click.option("--teams", is_flag=True, help="Have it use parallel subagents and a reviewer, without asking.")
@click.option("--interactive", is_flag=True, help="Run it in a terminal, which `unity dispatch attach` opens.")
@click.option("-a", "--agent", help="The OpenClaw agent that the webhook notifies. Default: main.")
@following.host_option
@click.option("--launcher", type=click.Choice(list(launchers.LAUNCHERS)), help="What runs it. Default: tmux.")
@click.option(
    "--launcher-options", metavar="OPTIONS", multiple=True, callback=_split_options, help="Passed to the launcher."
)
@click.option("--slurm", is_flag=True, help="Queue it as a Slurm job.")
@click.option(
    "--sbatch",
    metavar="OPTIONS",
    multiple=True,
    callback=_split_options,
    help="Passed to sbatch, as in --sbatch=--time=60.",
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
    """Start a background session on a task, or send feedback to one.

    \b
      unity dispatch -n fix-login --worktree --verify pytest -p 'Fix login.'
      unity dispatch -n fix-login -p 'Add a test for it too.'

    The session may edit files and commit. A tool call that needs any other permission is denied, unless you give
    --allow. Arguments after -- go to `claude`.
    """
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
