"""`/workflow REQUEST` and `/yolo REQUEST` work on that request alone. Without one, they work on the whole ledger."""

from __future__ import annotations

from unity_core.session import yolo
from unity_hooks.event import Event, Reply

COMMANDS = ("workflow", "yolo")


def run(event: Event, reply: Reply) -> None:
    is_command = event.data.get("command_name") in COMMANDS
    in_request = event.session.read("agenda").get("request") is not None
    # Once a request is done, the user's next words may well be "now take the next task".
    if not is_command and not (in_request and event.user_prompt and event.name == "UserPromptSubmit"):
        return
    from unity_core.ledger.agenda import Agenda
    from unity_core.ledger.model import Ledger
    from unity_core.ledger.store import Store

    store = Store(event.project)
    agenda = Agenda(store, event.session)
    if is_command and str(event.data.get("command_args") or "").strip():
        agenda.begin_request()
        return
    goes_on = not is_command and (yolo.is_on(event.session) or agenda.has_open_tasks(Ledger(store)))
    if not goes_on:
        agenda.end_request()
