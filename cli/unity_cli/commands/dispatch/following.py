"""The commands that follow a dispatch."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from typing import TextIO

import click

from unity_cli.commands.dispatch import text
from unity_cli.common import echo_json, json_option
from unity_core.errors import UnityError
from unity_dispatch import api, records, reports

WATCH_SECONDS = 2
FOLLOW_SECONDS = 0.5
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}

host_option = click.option("--host", metavar="HOST", help="Do this on an ssh host that has Unity.")


def calling_session() -> str:
    return os.environ.get("CLAUDE_CODE_SESSION_ID", "")


def _duration(_ctx: click.Context, _param: click.Parameter, given: str) -> float:
    part = r"(\d+(?:\.\d+)?)([smhd]|$)"
    plain = given.replace(" ", "").lower()
    if not re.fullmatch(f"(?:{part})+", plain):
        raise click.BadParameter(f"{given!r} is not a duration such as 90s, 15m or 1h30m.")
    return sum(float(amount) * _UNIT_SECONDS[unit or "s"] for amount, unit in re.findall(part, plain))


@click.command("list")
@click.option("--group", help="Only this group.")
@click.option("--watch", is_flag=True, help="Show it again whenever it changes, until Ctrl-C.")
@host_option
@json_option
def list_(group: str | None, watch: bool, host: str | None, as_json: bool) -> None:
    """List the dispatches, with their status and cost."""
    shown = None
    with suppress(KeyboardInterrupt):
        while True:
            found = [view for view in api.list_dispatches(host) if group in (None, view["group"])]
            if found != shown:
                if watch:
                    click.clear()
                # One dispatch a line: indenting would take as long as all the rest.
                text.show("[" + ",\n ".join(map(json.dumps, found)) + "]" if as_json else text.table(found))
            if not watch:
                return
            shown = found
            time.sleep(WATCH_SECONDS)


@click.command()
@click.argument("name")
@click.option("--limit", type=click.IntRange(0), default=10, show_default=True, help="How many messages.")
@host_option
@json_option
def peek(name: str, limit: int, host: str | None, as_json: bool) -> None:
    """Show a session's latest messages."""
    view = api.peek(name, limit, host)
    if as_json:
        echo_json(view)
    else:
        text.show("\n".join([*map(text.message, view["messages"]), text.outcome(view)]))


@click.command()
@click.argument("name")
@click.option("--resume", is_flag=True, help="If it has finished, open its conversation again.")
@host_option
def attach(name: str, resume: bool, host: str | None) -> None:
    """Open an interactive session, or watch a headless one. Leaving does not stop it."""
    from unity_dispatch import attaching, ssh

    needs_terminal = UnityError("attach needs a terminal.", fix=f"Read its messages with:  unity dispatch peek {name}")
    if resume:
        if not os.isatty(0):
            raise needs_terminal
        api.resume(name, host)
    if host:
        sys.exit(1 if ssh.attach(host, records.check_name(name)) else 0)
    if command := attaching.command(name):
        if not os.isatty(0):
            raise needs_terminal
        sys.exit(1 if subprocess.call(command) else 0)
    _watch(name)


def _watch(name: str) -> None:
    seen: set[str] = set()
    with suppress(KeyboardInterrupt):
        while True:
            view = api.peek(name, 50)
            for message in view["messages"]:
                if message["id"] not in seen:
                    seen.add(message["id"])
                    text.show(text.message(message))
            if view["status"] not in api.ACTIVE:
                text.show(text.outcome(view))
                return
            time.sleep(FOLLOW_SECONDS)


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option(
    "--timeout", default="15m", show_default=True, metavar="TIME", callback=_duration, help="When to give up."
)
@click.option("--all", "for_all", is_flag=True, help="Wait for all of them, not for the first.")
@host_option
@json_option
def wait(names: tuple[str, ...], timeout: float, for_all: bool, host: str | None, as_json: bool) -> None:
    """Wait until a dispatch finishes, and show its result.

    With no names, it waits for those that you started and whose result it has not shown yet. The exit code is 0 even
    if the run failed or the time ran out, so read the status.
    """
    result = api.wait(list(names), timeout, calling_session(), for_all, host)
    if as_json:
        echo_json(result)
        return
    text.show("\n\n".join(map(text.outcome, result["settled"] + result["running"])) or "Nothing to wait for.")
    if result["timeout"]:
        click.echo("\nThe time is up. Nothing was stopped, so you can wait again.")


@click.command()
@click.argument("name")
@host_option
@json_option
def stop(name: str, host: str | None, as_json: bool) -> None:
    """Stop a dispatch and all of its processes. You can resume it later."""
    view = api.stop(name, host)
    if as_json:
        echo_json(view)
    else:
        text.show(text.outcome(view))


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every dispatch that has ended.")
@host_option
@json_option
def clean(names: tuple[str, ...], everything: bool, host: str | None, as_json: bool) -> None:
    """Remove finished dispatches and their worktrees.

    One that is running, or has uncommitted work, is kept. So is a branch that is not merged.
    """
    if bool(names) == everything:
        raise click.UsageError("Give either names or --all.")
    result = api.clean(list(names) or None, host)
    if as_json:
        echo_json(result)
    else:
        text.show(text.cleaned(result))
    if names and result["kept"]:
        sys.exit(1)


@click.command()
@click.option("--outcome", type=click.Choice(reports.OUTCOMES, case_sensitive=False), required=True)
@click.option("--summary", help="What changed, how it was checked, and what is left.")
@click.option(
    "--summary-file",
    type=click.File(encoding="utf-8-sig", errors="replace"),
    help="The same from a file, or - for stdin.",
)
def done(outcome: str, summary: str | None, summary_file: TextIO | None) -> None:
    """For a dispatched session: report how its task ended."""
    if (summary is None) == (summary_file is None):
        raise click.UsageError("Give the summary with either --summary or --summary-file.")
    words = summary_file.read(reports.MAX_SUMMARY_CHARACTERS + 1) if summary_file else summary or ""
    record = reports.submit(outcome, words)
    click.echo(f"Recorded: {record.name} {outcome}. End your turn now.")


@click.command()
@click.argument("name")
@host_option
def notify(name: str, host: str | None) -> None:
    """Send a finished dispatch's webhook again."""
    notification = api.notify(name, host)
    answer = text.harmless(notification["answer"])
    if notification["state"] != "sent":
        raise UnityError(f"The notification was not sent. {answer}", state="The run's outcome is kept.")
    click.echo(f"Sent: {answer}")


@click.command(hidden=True)
def serve() -> None:
    """Answer one request from `--host` on another machine."""
    click.echo(api.serve(sys.stdin.buffer.read()))


COMMANDS = [list_, peek, attach, wait, stop, clean, done, notify, serve]
