"""`/workflow REQUEST` and `/yolo REQUEST` work on that request alone. Without one, they work on the whole ledger."""

from __future__ import annotations

from unity_core.session import yolo
from unity_hooks.event import Event, Reply

COMMANDS = ("workflow", "yolo")


def run(event: Event, reply: Reply) -> None:
    is_command = event.data.get("command_name") in COMMANDS
    # Once a request is done, the user's next words may well be "now take the next task".
    if not is_command and not (event.name == "UserPromptSubmit" and event.session.in_request() and event.user_prompt):
        return
    from unity_core.ledger.agenda import Agenda
    from unity_core.ledger.model import Ledger
    from unity_core.ledger.store import Store

    store = Store(event.project)
    agenda = Agenda(store, event.session)
    if is_command and str(event.data.get("command_args") or "").strip():
        agenda.begin_request()
    elif is_command or not (yolo.is_on(event.session) or agenda.request_goes_on(Ledger(store))):
        agenda.end_request()
