"""Before a tool runs. These load little, since they run with every call."""

from unity_hooks.event import Event, Reply
from unity_safety.action import Action
from unity_safety.judge import judge

PLAN_MODE = "Plan mode changes nothing, the ledger included. Put the tasks in your plan, and add them later."


def judge_command(event: Event, reply: Reply) -> None:
    # `unity tasks` is pre-approved, so in plan mode the client would let it change the project.
    if event.permission_mode == "plan" and _changes_ledger(event.action):
        reply.deny(PLAN_MODE)
    else:
        reply.take(judge(*event.actions))


def judge_tool(event: Event, reply: Reply) -> None:
    reply.take(judge(*event.actions))


def note_printed(event: Event, reply: Reply) -> None:
    if not event.action.command:
        return
    trace = event.action.trace
    prints_a_file = not trace.problem and any(read.shown_whole for read in trace.reads)
    if prints_a_file and reply.decision != "deny" and event.project.installed:
        from unity_workflow.laws import reads

        reads.note_printed(event.action)


def note_whose_changes(event: Event, reply: Reply) -> None:
    if event.project.has_yolo_flag and reply.decision != "deny":
        from unity_workflow.yolo import ownership

        ownership.before_tool(event.action)


def _changes_ledger(action: Action) -> bool:
    from unity_shell.effects import UnityCommand
    from unity_workflow.ledger import READING_COMMANDS

    subcommands = [command.words[1:2] for command in action.trace.of(UnityCommand) if command.words[:1] == ["tasks"]]
    return any(word not in (*READING_COMMANDS, "--help", "-h") for words in subcommands for word in words)
