"""`unity guard`: explain a verdict, list what was stopped, and let one command through."""

import os
import sys

import click

from unity_cli.common import current_project, echo_json, installed_project, json_option, warn
from unity_core import clients
from unity_core.claude import SHELL_TOOLS
from unity_core.errors import UnityError
from unity_core.wording import printable, with_cut_note
from unity_safety import guard_log
from unity_safety.action import RUN, Action
from unity_safety.guard import passes
from unity_safety.judge import judge
from unity_shell.marks import readable
from unity_workflow.actor import WorkflowActor

SHOWN_CHARACTERS = 300
SHOWN_PROGRAMS = 20
SHOWN_REASON_LINES = 6


@click.group()
def guard() -> None:
    """The guard stops commands that nothing could undo. Try one, see what it stopped, or let one through."""


@guard.command()
@click.argument("command")
@click.option(
    "--tool",
    type=click.Choice(SHELL_TOOLS, case_sensitive=False),
    default="Bash",
    show_default=True,
    help="The Claude Code tool that would run it.",
)
@click.option("--cwd", type=click.Path(exists=True, file_okay=False), default=".", help="The folder it would run in.")
@json_option
def check(command: str, tool: str, cwd: str, as_json: bool) -> None:
    """Say what the guard and the LAWs make of COMMAND, without running it.

    Quote the command, or give - to read it from standard input. Exits 1 if it would be stopped.
    """
    command = sys.stdin.buffer.read().decode(errors="replace") if command == "-" else command
    cwd = os.path.abspath(cwd)
    here = current_project()
    session_id = os.environ.get("CLAUDE_CODE_SESSION_ID", "")
    actor = WorkflowActor(cwd, session_id, start_folder=here.work_root if here.installed else cwd)
    language = "powershell" if tool == "PowerShell" else "bash"
    action = Action(actor, RUN, tool, command=command, language=language, rehearsal=True)
    verdict = judge(action)

    stops = sorted(verdict.stops, key=lambda stop: stop.verdict != verdict.decision)
    silence = "No rule is broken" if action.config.get("guard.enabled") else "The guard is switched off"
    if verdict.allowed_once:
        silence = "You let it through once"
    reason = "\n".join(f"[{stop.rule}] {stop.reason}" for stop in stops) or verdict.reason
    reason = reason or f"{silence}, so Claude Code's own permissions decide."
    decision = verdict.decision or "allow"
    runs = list(dict.fromkeys(readable(" ".join(call.argv)) for call in action.trace.calls))
    warn(action.config.problems)
    if as_json:
        rule, target = (stops[0].rule, stops[0].target) if stops else (None, None)
        echo_json({"verdict": decision, "rule": rule, "target": target, "reason": reason, "runs": runs})
    else:
        for line in [*f"{decision}: {reason}".split("\n"), *verdict.context, *verdict.notices]:
            click.echo(printable(line))
        for line in runs[:SHOWN_PROGRAMS]:
            click.echo(f"  runs: {_one_line(line)}")
    sys.exit(bool(verdict.decision))


@guard.command("log")
@click.option("-n", "--limit", type=click.IntRange(1), default=20, show_default=True, help="How many to show.")
@json_option
def show_log(limit: int, as_json: bool) -> None:
    """List the latest calls that the guard or a LAW stopped, oldest first."""
    entries = guard_log.read(installed_project(), limit)
    if as_json:
        echo_json([entry._asdict() for entry in entries])
        return
    if not entries:
        click.echo("The guard has stopped nothing in this project.")
    for entry in entries:
        heading = [entry.time, entry.verdict, entry.rule]
        heading += [f"id {entry.id}"] if entry.id else []
        heading += [f"session {entry.session[:8]}"] if entry.session else []
        heading += [f"in {title}"] if (title := clients.title_of_other(entry.client)) else []
        click.echo(printable("  ".join(heading)))
        prompt = "$" if entry.id or not entry.tool else entry.tool
        click.echo(f"  {prompt} {_one_line(entry.command, entry.cut)}")
        for line in entry.reason.split("\n")[:SHOWN_REASON_LINES]:
            click.echo(f"  {_one_line(line)}")


@guard.command()
@click.argument("pass_id", metavar="ID")
def allow(pass_id: str) -> None:
    """Let one stopped command through, once, within the next hour.

    The refusal and `unity guard log` give its ID. Only you can do this: the guard refuses it to the model.
    """
    project, pass_id = installed_project(), pass_id.strip().lower()
    stopped = [entry for entry in guard_log.read(project) if entry.id == pass_id and pass_id.isalnum()]
    if not stopped:
        raise UnityError(
            f"No command with the id {_one_line(pass_id)!r} was stopped in this project.",
            fix="See the ids with:  unity guard log",
        )
    caller = clients.calling_client()
    if caller in clients.OTHERS.values():
        raise UnityError(
            "Only the user may let a command through, and here Unity cannot tell the user from the model.",
            fix=f"The user can type this in a terminal of their own:  unity guard allow {pass_id}",
        )
    in_client = caller is clients.CLAUDE_CODE
    passes.grant(project, pass_id, in_client=in_client)
    click.echo(f"This may run once, within an hour, in {printable(stopped[-1].cwd)}:")
    for line in stopped[-1].shown_command.split("\n"):
        click.echo(f"  {printable(line)}")
    if in_client:
        click.echo(
            "Inside Claude Code, this counts only if the user typed it after `!`, in the session that repeats it."
        )


def _one_line(text: str, cut: int = 0) -> str:
    cut += len(text[SHOWN_CHARACTERS:])
    return with_cut_note(printable(text[:SHOWN_CHARACTERS]), cut)
