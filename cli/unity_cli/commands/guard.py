"""`unity guard`: explain a verdict, and list what was stopped."""

from __future__ import annotations

import os
import sys

import click

from unity_cli.common import current_project, echo_json, installed_project, json_option
from unity_core import log
from unity_core.config import load_config
from unity_core.project import find_project
from unity_hooks.guard.hook import LOG
from unity_hooks.guard.judge import judge
from unity_hooks.guard.messages import reasons
from unity_hooks.shell.marks import readable
from unity_hooks.shell.trace import follow, language_of


@click.group()
def guard() -> None:
    """Explain the guard's verdicts, and list what it stopped."""


@guard.command()
@click.argument("command")
@click.option(
    "--tool",
    type=click.Choice(["Bash", "PowerShell", "Monitor"], case_sensitive=False),
    default="Bash",
    show_default=True,
    help="The tool that would run it.",
)
@click.option("--cwd", type=click.Path(exists=True, file_okay=False), default=".", help="The folder it would run in.")
@json_option
def check(command: str, tool: str, cwd: str, as_json: bool) -> None:
    """Say what the guard makes of COMMAND, without running it.

    Quote the command, or give - to read it from standard input. Exits 1 if it would be stopped.
    """
    command = sys.stdin.buffer.read().decode(errors="replace") if command == "-" else command
    cwd = os.path.abspath(cwd)
    here = current_project()
    project = find_project(here.work_root if here.installed else cwd, cwd)
    config = load_config(project)
    trace = follow(command, language_of(tool), cwd, dict(os.environ))
    findings = judge(trace, command, project, config)
    verdict = findings[0].verdict if findings else "allow"
    rule, target = (findings[0].rule, findings[0].target) if findings else (None, None)
    silence = "No rule is broken" if config.get("guard.enabled") else "The guard is switched off"
    reason = reasons(findings) or f"{silence}, so Claude Code's own permissions decide."
    runs = list(dict.fromkeys(readable(" ".join(call.argv)) for call in trace.calls))
    for problem in config.problems:
        click.echo(f"warning: {problem}", err=True)
    if as_json:
        echo_json({"verdict": verdict, "rule": rule, "target": target, "reason": reason, "runs": runs})
    else:
        click.echo(f"{verdict}: {reason}")
        for line in runs[:20]:
            click.echo(f"  runs: {_one_line(line)}")
    sys.exit(bool(findings))


@guard.command("log")
@click.option("-n", "--limit", type=click.IntRange(1), default=20, show_default=True, help="How many to show.")
@json_option
def show_log(limit: int, as_json: bool) -> None:
    """List the latest commands that the guard denied or asked about, oldest first."""
    entries = log.read(installed_project().state_path(LOG))[-limit:]
    if as_json:
        echo_json(entries)
    elif not entries:
        click.echo("The guard has stopped nothing in this project.")
    for entry in [] if as_json else entries:
        click.echo(f"{entry.get('time')}  {entry.get('verdict')}  {entry.get('rule')}")
        click.echo(f"  $ {_one_line(entry.get('command'))}\n  {_one_line(entry.get('reason'))}")


def _one_line(text: object) -> str:
    """Commands come from a model, so their control characters must not reach the terminal."""
    shown = "".join(char if char.isprintable() else repr(char)[1:-1] for char in str(text)[:300])
    return shown + "..." * (len(str(text)) > 300)
