"""`/undo`. A hook carries it out, since in the client's sandbox the model's shell cannot write to the store."""

import argparse
import os
import shlex
from itertools import islice

from unity_core import files, secrets
from unity_core.errors import UnityError
from unity_safety.action import Actor, Verdict
from unity_safety.undo import looking_back
from unity_safety.undo.checkpoints import history, report

USAGE = "/undo [ID] [--path PATH] [--dry-run], or /undo --list [--all]"
MAX_LINES = 80
MAX_WIDTH = 200
# A project may have an /undo of its own, which is none of this hook's business.
OURS = "A hook has handled /undo"


def answer(actor: Actor, typed: str, verdict: Verdict) -> None:
    if OURS not in files.read_text(actor.project.path("commands", "undo.md")):
        return
    try:
        looking_back.at_last_command(actor, Verdict())
        lines = _carry_out(actor, _parse(typed))
    except (UnityError, OSError) as error:
        lines = [f"error: {error}"]
    shown = [line[:MAX_WIDTH] for line in lines[:MAX_LINES]]
    if len(lines) > MAX_LINES:
        shown.append("`unity undo` in a terminal shows the rest.")
    text = secrets.mask("\n".join(shown), actor.project)
    verdict.notices.append(text)
    verdict.context.append(f"The outcome of /undo:\n{text}")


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


def _carry_out(actor: Actor, options: argparse.Namespace) -> list[str]:
    project, session = actor.project, actor.session_id
    paths = [history.place_of(os.path.join(actor.cwd, os.path.expanduser(path))) for path in options.path]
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
