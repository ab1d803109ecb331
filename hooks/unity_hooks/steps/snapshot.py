"""Saving where the work stands, just before a compaction."""

from unity_core import journal
from unity_hooks.event import Event, Reply
from unity_hooks.steps import facts, git_state
from unity_hooks.steps.context import Section, render
from unity_workflow.session import notes

SNAPSHOT = ".session-state.md"


def save(event: Event, reply: Reply) -> None:
    if event.subagent:
        return
    session = event.session
    known = facts.gather(event)
    tree = git_state.details(git_state.read(event.project))
    trigger = event.trigger or "unknown"
    sections = [
        Section("", f"# Snapshot\nSession {session.id}, {journal.local_time()}, {trigger} compaction"),
        Section("Tasks", facts.lines(known, "ledger", "active", "next")),
        Section("Git", f"{known['git_flow']}\n{tree}"),
        Section("Notes", "\n".join(notes.read(event.project, session))),
    ]
    session.write("snapshot", {"active": known["active"]})
    session.publish(SNAPSHOT, render(sections) + "\n")
