"""The `unity` entry point: finds the command, and turns errors into a few plain lines."""

import importlib
import io
import sys
from typing import NamedTuple

import click

from unity_core.errors import UnityError
from unity_core.system.startup import run_and_leave


class CommandListing(NamedTuple):
    """A command is defined, under its own name, in a module of `unity_cli.commands` that loads only when it runs."""

    module: str
    job: str = ""  # Its heading in the help; the plumbing has none.
    summary: str = ""


SAFETY, WORK, WATCH, SETUP, TOOL = (
    "Stay safe",
    "Get work done",
    "See what is going on",
    "Set up a project",
    "This machine",
)
COMMANDS = {
    "undo": CommandListing("undo", SAFETY, "Bring back what a command destroyed"),
    "guard": CommandListing("guard", SAFETY, "Try a command, see what was stopped, let one through"),
    "law": CommandListing("law", SAFETY, "See the LAWs, add your own, and check commits against them"),
    "config": CommandListing("config", SAFETY, "Read and change the settings"),
    "start": CommandListing("start", WORK, "Open Claude Code on /workflow"),
    "tasks": CommandListing("tasks", WORK, "List, add, start and close tasks"),
    "note": CommandListing("note", WORK, "Keep a note across compaction"),
    "scan": CommandListing("scan", WORK, "Print a short map of the project"),
    "dispatch": CommandListing("dispatch", WORK, "Start named sessions, follow them and merge their work"),
    "board": CommandListing("board", WATCH, "Open the page of sessions, tasks, usage and stops"),
    "usage": CommandListing("usage", WATCH, "Show tokens and cost"),
    "notify": CommandListing("notify", WATCH, "Get a message when unattended work ends or waits"),
    "doctor": CommandListing("doctor", WATCH, "Check that Unity is in force, and name the fix if not"),
    "install": CommandListing("install", SETUP, "Put Unity into a project"),
    "update": CommandListing("install", SETUP, "Bring it up to date, keeping your edits"),
    "diff": CommandListing("install", SETUP, "Show what an update would change"),
    "rollback": CommandListing("rollback", SETUP, "Take back the last install or update"),
    "uninstall": CommandListing("rollback", SETUP, "Remove Unity from a project, or the tool itself"),
    "setup": CommandListing("setup", SETUP, "Say who you are and which LAWs hold"),
    "persona": CommandListing("persona", SETUP, "Choose or make a voice"),
    "memory": CommandListing("memory", SETUP, "Sync the memory notes"),
    "projects": CommandListing("projects", TOOL, "List the projects that have Unity, and how they are"),
    "client": CommandListing("client", TOOL, "Guard Codex, Copilot, Gemini, Qwen or OpenCode too"),
    "upgrade": CommandListing("tool", TOOL, "Install the newest version of the tool"),
    "completion": CommandListing("completion", TOOL, "Print the script for your shell's completion"),
    "bootstrap": CommandListing("tool"),
    "slash": CommandListing("slash"),
    "mergedriver": CommandListing("tasks_merge"),
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"unity_cli.commands.{COMMANDS[cmd_name].module}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for job in (SAFETY, WORK, WATCH, SETUP, TOOL):
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), it.summary) for name, it in COMMANDS.items() if it.job == job])


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="unity-workflow", prog_name="unity", message="%(prog)s %(version)s")
def unity() -> None:
    """A workflow kit for Claude Code."""


def main() -> None:
    sys.exit(run_and_leave(_run))


def _run() -> int:
    """Gives the exit code."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        unity(prog_name="unity", windows_expand_args=False)
    except SystemExit as leaving:
        if not isinstance(leaving.code, int):
            raise
        return leaving.code
    except (UnityError, OSError) as error:
        click.echo(f"error: {error}", err=True)
    except Exception as error:
        from unity_cli import crash

        click.echo(crash.report(error), err=True)
    return 1
