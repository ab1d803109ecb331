"""Slash commands. The client sends this event for typed ones only, so the model cannot use them."""

from unity_core import files
from unity_core.errors import UnityError
from unity_core.project import REMINDERS
from unity_hooks.event import Event, Reply
from unity_hooks.steps import facts
from unity_safety.undo import request
from unity_workflow import persona, yolo
from unity_workflow.ledger.agenda import Agenda
from unity_workflow.ledger.store import Store
from unity_workflow.yolo import switch

FORMS = ("girlfriend", "housewife", "kittycat")


def set_scope(event: Event, reply: Reply) -> None:
    """`/workflow REQUEST` and `/yolo REQUEST` work on that request only. Alone, they take the whole ledger."""
    if event.command in ("workflow", "yolo"):
        agenda = Agenda(Store(event.project), event.session)
        if event.arguments.strip():
            agenda.begin_request()
        else:
            agenda.end_request()


def switch_yolo(event: Event, reply: Reply) -> None:
    if event.command == "yolo":
        reply.notices.append(switch.turn_on(event))
        if warning := switch.stall_warning(event.permission_mode, interactive=event.interactive):
            reply.notices.append(warning)
    elif event.command == "sober":
        reply.notices.append(switch.turn_off(event.session))


def choose_persona(event: Event, reply: Reply) -> None:
    """`/unity [NAME|off]` and the commands named after a persona: save the choice, and tell the model at once."""
    command = event.command
    if command not in (persona.DEFAULT, *FORMS):
        return
    words = event.arguments.lower().split()
    # One word is a persona's name. More is a request, unless it starts with one.
    named = words and (len(words) == 1 or words[0] in (persona.OFF, *persona.available(event.project)))
    try:
        name = persona.choose(event.project, words[0] if named and command == persona.DEFAULT else command)
    except UnityError as error:
        reply.notices.append(str(error))
        reply.context.append(f"The persona did not change. {error}")
        return
    if name == persona.OFF:
        reply.context.append("The persona is off. Drop any earlier one, and speak in your ordinary voice.")
    else:
        reply.context.append(f"This replaces any earlier persona. {persona.anchor(event.project)}")


def add_context(event: Event, reply: Reply) -> None:
    """Give the YOLO state, and the command's reminders."""
    command = event.command.lower()
    told = {"yolo": facts.yolo_state(event)}
    if reply.context:  # A persona command has just said its piece.
        told["persona"] = persona.anchor(event.project)
    # The full instructions are worth their length only once.
    heard_already = yolo.is_on(event.session) and command != "yolo" and "yolo" not in facts.news(event, told)
    reply.context.append("YOLO is on for this session." if heard_already else told["yolo"])
    if reminder := files.read_state(event.project.team_path(REMINDERS)).get(command):
        reply.context.append(str(reminder))
    facts.mark_told(event, told)


def undo(event: Event, reply: Reply) -> None:
    if event.command == "undo":
        request.answer(event, event.arguments, reply)
