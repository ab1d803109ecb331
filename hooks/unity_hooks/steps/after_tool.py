"""After a file tool has run. These load little, since they run with every call."""

import os

from unity_hooks.event import Event, Reply
from unity_safety.action import READ, WRITE, Action
from unity_safety.undo import looking_back
from unity_workflow.laws import DOCS_REMINDER, reads
from unity_workflow.ledger import FILE_NAMES


def note_read(event: Event, reply: Reply) -> None:
    if not (path := event.action.real_path) or not event.project.installed:
        return
    if event.lines_shown:
        reads.note_read(event, path, reads.LinesRead(*event.lines_shown))
    elif event.lines_shown_before:
        reads.note_read_again(event, path, *event.lines_shown_before)
    else:
        reads.note_read(event, path, reads.WHOLE)  # An image or a notebook.


def tell_laws(event: Event, reply: Reply) -> None:
    if event.action.kind == READ:  # In other clients, and in a project that has not been updated.
        note_read(event, reply)
    for action in event.actions:
        if action.kind == WRITE and action.path and event.project.installed:
            _after_write(action, reply)


def _after_write(action: Action, reply: Reply) -> None:
    if action.content is not None:
        reads.exempt(action.actor, action.real_path)
    # Only the docs reminder follows an edit, and loading the LAWs for it costs a sixth of this hook's time.
    if not action.actor.session.read(DOCS_REMINDER).get("told"):
        from unity_safety.laws import edit

        edit.after(action, reply)


def tell_undo(event: Event, reply: Reply) -> None:
    if event.action.kind == WRITE and event.action.path:
        looking_back.after_file_tool(event, reply)


def sync_memory(event: Event, reply: Reply) -> None:
    """Carry an edit of a memory template into the memory folder."""
    if event.action.kind != WRITE or "memory-templates" not in event.action.path.lower():
        return
    from unity_workflow import memory

    folder, name = os.path.split(event.action.path)
    templates = event.project.path(memory.TEMPLATES)
    if not (event.project.installed and os.path.isdir(templates) and os.path.samefile(folder, templates)):
        return
    for note, state in memory.sync(event.project, only=name).items():
        if state == memory.CONFLICT:
            path = os.path.join(memory.memory_folder(event.project), note)
            message = f"{path} was changed in memory, so the edit to its template was not copied over it."
            reply.context.append(message)
            reply.notices.append(f"Unity: {message}")


def note_ledger_edit(event: Event, reply: Reply) -> None:
    """A task that is added, started or closed by editing the ledger counts as the session's."""
    path = event.action.path
    is_ledger_file = os.path.basename(path).lower() in map(str.lower, FILE_NAMES.values())
    if event.action.kind != WRITE or not is_ledger_file or not event.project.installed:
        return
    from unity_workflow.ledger import actions
    from unity_workflow.usage.timeline import observe

    ticked = actions.note_edit(event.project, event.session, path, event.text_before) if event.text_before else []
    unchecked = [task.id for task in ticked if task.tier != "decomposed"]
    if unchecked and event.config.checks_at("task"):
        reply.context.append(
            f"A ticked box is not verified. Run the project's check: `unity tasks done {unchecked[0]}`."
        )
    observe(event.session)
