"""Reading the arguments of `/undo`, and answering it."""

from __future__ import annotations

import argparse
import os
import shlex
from itertools import islice

from unity_core import files, secrets
from unity_core.checkpoints import history, report
from unity_core.errors import UnityError
from unity_hooks.event import Event, Reply
from unity_hooks.undo import looking_back

USAGE = "/undo [ID] [--path PATH] [--dry-run], or /undo --list [--all]"
MAX_LINES = 80
MAX_WIDTH = 200
# A project may have an /undo of its own, which is none of this hook's business.
OURS = "A hook has handled /undo"


def answer(event: Event, reply: Reply) -> None:
    if OURS not in files.read_text(event.project.path("commands", "undo.md")):
        return
    try:
        looking_back.at_last_command(event, Reply())
        lines = _carry_out(event, _parse(str(event.data.get("command_args") or "")))
    except (UnityError, OSError) as error:
        lines = [f"error: {error}"]
    shown = [line[:MAX_WIDTH] for line in lines[:MAX_LINES]]
    if len(lines) > MAX_LINES:
        shown.append("`unity undo` in a terminal shows the rest.")
    text = secrets.mask("\n".join(shown), event.project)
    reply.notices.append(text)
    reply.context.append(f"The outcome of /undo:\n{text}")


def _parse(typed: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(add_help=False, exit_on_error=False)
    parser.add_argument("id", nargs="?", type=int)
    parser.add_argument("--path", action="append", default=[])
    for switch in ("--list", "--all", "--dry-run", "--yes"):
        parser.add_argument(switch, action="store_true")
    words = shlex.shlex(typed, posix=True)
    words.whitespace_split, words.escape, words.commenters = True, "", ""  # A Windows path has backslashes.
    try:
        options, rest = parser.parse_known_args(list(words))
    except (argparse.ArgumentError, ValueError, SystemExit):
        rest = [typed]
    if rest:
        raise UnityError(f"{typed!r} is not understood.", state="No files were changed.", fix=USAGE)
    return options


def _carry_out(event: Event, options: argparse.Namespace) -> list[str]:
    project, session = event.project, str(event.data.get("session_id") or "")
    paths = [history.place_of(os.path.join(event.cwd, os.path.expanduser(path))) for path in options.path]
    if options.list or options.all:
        return report.listing(history.losses(project, everything=options.all, paths=paths), project.work_root)
    if options.dry_run:
        undo = history.preview(project, options.id, paths, session)
        return [
            "A preview: nothing was changed.",
            *report.plan(undo),
            *islice(history.diff(project, undo.loss.id, paths), MAX_LINES),
        ]
    return report.outcome(history.undo(project, options.id, paths, session))
