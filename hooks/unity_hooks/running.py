"""Running a hook's steps, so that one that fails does not stop the others."""

from collections.abc import Sequence

from unity_core.parts import WORKFLOW
from unity_core.system.startup import function_named
from unity_hooks.event import CONTEXT_CAP, Event, Reply, length
from unity_hooks.wiring import GUARD_STEP, is_of_workflow


def run_steps(steps: Sequence[str], event: Event, *, needs_install: bool) -> Reply:
    reply = Reply()
    for step in steps:
        _run(step, event, reply, needs_install)
    if length("\n\n".join(reply.context)) > CONTEXT_CAP:
        _run("context.fit_reply", event, reply)
    return reply


def _run(step: str, event: Event, reply: Reply, needs_install: bool = False) -> None:
    try:
        is_absent = is_of_workflow(step) and WORKFLOW not in event.project.parts
        if not is_absent and (not needs_install or event.project.installed):
            function_named(f"unity_hooks.steps.{step}")(event, reply)
    except Exception as error:
        failed(step, event, reply, error)


def failed(step: str, event: Event, reply: Reply, error: Exception) -> None:
    from unity_core import failures

    if step == GUARD_STEP:
        reply.ask(failures.guard_question(error))
    failures.record(event.start_folder, step, error)
