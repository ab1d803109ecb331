"""Saving where the work stands, just before a compaction."""

from __future__ import annotations

from unity_core import journal
from unity_core.session import notes
from unity_hooks.context import Section, render
from unity_hooks.event import Event, Reply
from unity_hooks.session import facts, git_state

SNAPSHOT = ".session-state.md"


def run(event: Event, reply: Reply) -> None:
    if event.in_subagent:
        return
    session = event.session
    known = facts.gather(event)
    tree = git_state.details(git_state.read(event.project))
    saved = {"active": known["active"], "git": f"{known['git_flow']}\n{tree}"}
    trigger = event.data.get("trigger") or "unknown"
    sections = [
        Section("", f"# Snapshot\nSession {session.id}, {journal.local_time()}, {trigger} compaction"),
        Section("Tasks", facts.lines(known, "ledger", "active", "next")),
        Section("Git", saved["git"]),
        Section("Notes", "\n".join(notes.read(event.project, session))),
    ]
    session.write("snapshot", saved)
    session.publish(SNAPSHOT, render(sections) + "\n")
