"""`unity tasks` is pre-approved, so in plan mode the client would let it change the project."""

from __future__ import annotations

from unity_core.ledger import READING_COMMANDS
from unity_hooks.event import Event, Reply
from unity_hooks.shell.effects import UnityCommand

REFUSAL = "Plan mode changes nothing, the ledger included. Put the tasks in your plan, and add them later."


def run(event: Event, reply: Reply) -> None:
    subcommands = [command.words[1:2] for command in event.trace.of(UnityCommand) if command.words[:1] == ["tasks"]]
    if any(word not in (*READING_COMMANDS, "--help", "-h") for words in subcommands for word in words):
        reply.deny(REFUSAL)
