"""Before a shell command runs: hand what it would do to the LAWs that care. Everyday commands load none of them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.event import Event, Reply

# A program, and the words of which one must be among its arguments for any LAW to apply.
WATCHED = {
    "git": {"add", "stage", "commit", "push", "merge", "tag", "cherry-pick", "revert", "am", "mv", "rm"},
    "gh": {"pr"},
    "glab": {"mr"},
    "unity": {"add", "config", "setup"},
}
CREATORS = ("mkdir", "touch", "cp")


def run(event: Event, reply: Reply) -> None:
    calls, writes = event.trace.known_calls(), event.trace.known_writes()
    watched = any(not WATCHED[call.name].isdisjoint(call.args) for call in calls if call.name in WATCHED)
    creators = [call for call in calls if call.name in CREATORS]
    if reply.decision == "deny" or not (watched or writes or creators):
        return
    from unity_hooks.laws.rulings import Rulings

    rulings = Rulings(event, reply)
    if watched:
        from unity_hooks.laws import commands

        writes = writes + commands.moves_and_removals(calls)
        commands.check(rulings, calls, writes)
    if writes or creators:
        from unity_hooks.laws import shell_writes

        shell_writes.check(rulings, calls, creators, writes)
