"""What the board needs from a session: its requests for permission, and how it ended."""

from unity_core import files
from unity_core.claude import endings
from unity_core.system import folders
from unity_hooks.event import Event, Reply
from unity_workflow.session.privacy import is_dispatch


def await_answer(event: Event, reply: Reply) -> None:
    """Let the user answer on a board too. A headless run has no dialog of its own, and would stand still."""
    if not event.interactive or not files.names_in(folders.boards()):
        return
    from unity_core import boards  # It is slow to load, and mostly no board is open.

    request: dict[str, object] = {"tool": event.action.tool, "input": event.tool_input, "cwd": event.cwd}
    answer = boards.first_answer(request | {"subagent": event.subagent, "subagent_kind": event.subagent_kind})
    if answer:
        reply.is_permitted = answer["allow"] is True
        reply.reason, reply.answers = answer["reason"], answer["answers"]


def note_ending(event: Event, reply: Reply) -> None:
    """A dispatch's own record says how it ended."""
    if event.was_cut_off and not is_dispatch():
        endings.note_cut_off(event.session_id, event.start_folder, event.transcript)
    else:
        endings.note_closed(event.session_id)
