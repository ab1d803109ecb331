"""`unity-hook NAME`: one process per event, which runs that event's steps in order."""

from __future__ import annotations

import json
import os
import sys

from unity_core import clients
from unity_core.system.startup import run_and_leave
from unity_hooks.clients import claude_code
from unity_hooks.event import Event, Reply
from unity_hooks.running import failed, run_steps
from unity_hooks.wiring import HOOKS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.clients.fields import Data


def main() -> int:
    return run_and_leave(_serve)


def _serve() -> int:
    arguments = sys.argv[1:]
    if len(arguments) == 2 and arguments[0] == "client" and arguments[1] in clients.OTHERS:
        from unity_hooks import other_clients

        return _say(other_clients.answer_user_hook(clients.OTHERS[arguments[1]], _input()))
    if arguments[:1] and arguments[0] in HOOKS and arguments[1:] in ([], ["--user"]):
        return _serve_hook(arguments[0], for_any_project=len(arguments) == 2)
    if not arguments and not sys.stdin.isatty() and (sent := sys.stdin.buffer.read()):
        from unity_hooks import other_clients

        # Other clients leave out a hook's `args`, and Copilot CLI takes an error for a denial.
        return _say(other_clients.answer_project_hook("guard", _parsed(sent)))
    # Never 2: the client takes that as an order to block.
    print(f"usage: unity-hook NAME [--user] < event.json\nNAME is one of: {', '.join(HOOKS)}", file=sys.stderr)
    return 1


def _serve_hook(name: str, *, for_any_project: bool) -> int:
    try:
        data = _input()
        if not claude_code.sent(data):
            from unity_hooks import other_clients

            is_wanted = not for_any_project or _is_wanted(name, os.getcwd())
            return _say(other_clients.answer_project_hook(name, data) if is_wanted else "")
        event = claude_code.read(data)
    except (ValueError, AttributeError, LookupError, TypeError, RecursionError, OSError) as error:
        if for_any_project:
            return 0
        event, reply = Event(".", start_folder=os.environ.get("CLAUDE_PROJECT_DIR", "")), Reply()
        failed(HOOKS[name].steps[0], event, reply, error)
    else:
        if for_any_project and not _is_wanted(name, event.start_folder):
            return 0
        reply = answer(name, event)
    if reply.wake:
        sys.stderr.buffer.write(reply.wake.encode("utf-8", "replace"))
        return 2
    return _say(claude_code.write(reply, event))


def _input() -> Data:
    return _parsed(sys.stdin.buffer.read())


def _parsed(sent: bytes) -> Data:
    data: Data = json.loads(sent.decode("utf-8", "replace").lstrip("\ufeff"))
    return data


def _say(text: str) -> int:
    sys.stdout.buffer.write(text.encode("utf-8", "replace"))
    return 0


def _is_wanted(name: str, start_folder: str) -> bool:
    """Hooks in the user's own settings fire in every project, and must leave all but Unity's alone."""
    from unity_core import projects

    return projects.runs_user_hook(name, start_folder)


def answer(name: str, event: Event) -> Reply:
    return run_steps(HOOKS[name].steps, event, needs_install=HOOKS[name].needs_install)
