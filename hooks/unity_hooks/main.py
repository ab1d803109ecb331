"""`unity-hook NAME`: one process per event, which runs that event's steps in order."""

import json
import os
import sys

from unity_core.parts import WORKFLOW
from unity_core.system.startup import function_named, run_and_leave
from unity_hooks.clients import claude_code
from unity_hooks.event import CONTEXT_CAP, Event, Reply, length
from unity_hooks.wiring import GUARD_STEP, HOOKS, is_of_workflow


def main() -> int:
    return run_and_leave(_serve)


def _serve() -> int:
    name, *options = sys.argv[1:] or [""]
    for_any_project = options == ["--user"]
    if name not in HOOKS or (options and not for_any_project):
        # Never 2: the client takes that as an order to block.
        print(f"usage: unity-hook NAME [--user] < event.json\nNAME is one of: {', '.join(HOOKS)}", file=sys.stderr)
        return 1
    try:
        event = claude_code.read(json.loads(sys.stdin.buffer.read().decode("utf-8", "replace").lstrip("\ufeff")))
    except (ValueError, AttributeError, LookupError, TypeError, RecursionError, OSError) as error:
        if for_any_project:
            return 0
        event, reply = Event(".", start_folder=os.environ.get("CLAUDE_PROJECT_DIR", "")), Reply()
        _failed(HOOKS[name].steps[0], event, reply, error)
    else:
        if for_any_project and not _is_wanted(name, event):
            return 0
        reply = answer(name, event)
    if reply.wake:
        sys.stderr.buffer.write(reply.wake.encode("utf-8", "replace"))
        return 2
    sys.stdout.buffer.write(claude_code.write(reply, event).encode("utf-8", "replace"))
    return 0


def _is_wanted(name: str, event: Event) -> bool:
    """Hooks in the user's own settings fire in every project, and must leave all but Unity's alone."""
    from unity_core import projects

    return projects.runs_user_hook(name, event.start_folder)


def answer(name: str, event: Event) -> Reply:
    """Run a hook's steps."""
    reply = Reply()
    for step in HOOKS[name].steps:
        _run(step, event, reply, HOOKS[name].needs_install)
    if length("\n\n".join(reply.context)) > CONTEXT_CAP:
        _run("context.fit_reply", event, reply)
    return reply


def _run(step: str, event: Event, reply: Reply, needs_install: bool = False) -> None:
    try:
        is_absent = is_of_workflow(step) and WORKFLOW not in event.project.parts
        if not is_absent and (not needs_install or event.project.installed):
            function_named(f"unity_hooks.steps.{step}")(event, reply)
    except Exception as error:
        _failed(step, event, reply, error)


def _failed(step: str, event: Event, reply: Reply, error: Exception) -> None:
    from unity_core import failures

    if step == GUARD_STEP:
        reply.ask(failures.guard_question(error))
    failures.record(event.start_folder, step, error)
