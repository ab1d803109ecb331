"""Making the changes that a sandboxed `unity tasks` or `unity note` has left in the session's outbox."""

import os

from unity_core.errors import UnityError
from unity_core.project import Project, find_project
from unity_core.session import Session
from unity_hooks.event import Event, Reply
from unity_workflow import yolo
from unity_workflow.session import outbox


def deliver_outbox(event: Event, reply: Reply) -> None:
    for letter in outbox.collect(event.session.id):
        try:
            said = _deliver(event, letter)
        except (UnityError, OSError, TypeError, AttributeError, ValueError) as error:
            problem = f"A change from inside the sandbox was not made ({letter.action} {letter.arguments}): {error}"
            said = [problem[:2000]]
            reply.notices.append(f"Unity: {said[0]}")
        if said and event.listens:
            reply.context.append("\n".join(said))


def _deliver(event: Event, letter: outbox.Letter) -> list[str]:
    """Any program in the sandbox can write a letter, so one can ask only for what those two commands do."""
    from unity_workflow.ledger import actions
    from unity_workflow.session import notes

    project = find_project(event.project.root, letter.work_root)
    if project.work_root != letter.work_root:
        raise UnityError(f"{letter.work_root} is no checkout of this project.")
    session = Session(project, event.session.id)
    if letter.action == notes.ADD:
        notes.add(project, session, str(letter.arguments.get("text")))
    elif letter.action == notes.CLEAR:
        notes.clear(project, session)
    elif letter.action in actions.CHANGES:
        _require_plain_files(project)
        outcome = actions.apply(project, session, letter.action, letter.arguments)
        if yolo.is_on(session):
            from unity_workflow.yolo import closing

            return closing.after(session, outcome, for_sandbox=True)
    return []


def _require_plain_files(project: Project) -> None:
    """A link in the ledger's place must not lead this hook to a file that the sandbox protects."""
    from unity_workflow.ledger.location import Location

    for path in Location(project).paths.values():
        if os.path.realpath(path) != path:
            raise UnityError(f"{path} is reached by a link, which is not followed for a sandboxed session.")
