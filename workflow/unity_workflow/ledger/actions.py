"""What `unity tasks` and the board do to the ledger. A task is named by its id, or by a part of its text.

`session` is None for the user. Each function raises UnityError, having changed nothing, if it cannot be done.
"""

import os
from collections.abc import Callable, Sequence

from unity_core import secrets
from unity_core.errors import UnityError
from unity_core.project import Project
from unity_core.session import Session
from unity_core.system import locks
from unity_workflow import yolo
from unity_workflow.config import WorkflowConfig, load_config
from unity_workflow.ledger import FINALIZED, handled
from unity_workflow.ledger.agenda import Agenda
from unity_workflow.ledger.changes import Editor, closable
from unity_workflow.ledger.location import DEFAULT_FOLDER
from unity_workflow.ledger.markdown import Task
from unity_workflow.ledger.model import Ledger
from unity_workflow.ledger.store import ChangedMeanwhile, Draft, Store
from unity_workflow.session import outbox

LOCK_SECONDS = 60
ATTEMPTS = 3
CHANGES: dict[str, Callable[..., list[Task]]] = {
    "add": Editor.add,
    "start": Editor.start,
    "close": Editor.close,
    "block": Editor.block,
    "reopen": Editor.reopen,
    "archive": Editor.archive,
}


class Outcome:
    """What one of the CHANGES did."""

    def __init__(self, change: str, tasks: list[Task], editor: Editor, *, queued: bool = False) -> None:
        self.change = change
        self.tasks = tasks
        self.ledger = editor.ledger
        self.session = editor.session
        self.already_so = editor.already_so
        self.commit_message = editor.commit_message
        self.archived_in = editor.archived_in
        self.folded = editor.folded
        self.queued = queued  # It is in the session's outbox, for a hook to make.

    @property
    def task(self) -> Task:
        return self.tasks[0]


def current_store(project: Project, session: Session | None) -> Store:
    """The ledger as the session should see it, which includes the changes that wait in its outbox."""
    letters = [letter for letter in outbox.waiting(project, session) if letter.action in CHANGES]
    if not letters:
        return Store(project)
    draft = Draft(project)
    for letter in letters:
        try:
            CHANGES[letter.action](Editor(draft, session), **letter.arguments)
        except UnityError:
            pass  # The hook that delivers it reports that.
    return draft


def add(
    project: Project,
    session: Session | None,
    text: str,
    *,
    tier: str | None = None,
    parent: str | None = None,
    notes: Sequence[str] = (),
    first: bool = False,
) -> Outcome:
    return _perform(project, session, "add", text=text, tier=tier, parent=parent, notes=notes, first=first)


def start(project: Project, session: Session | None, task: str | None) -> Outcome:
    return _perform(project, session, "start", task=task)


def done(
    project: Project, session: Session | None, task: str, notes: Sequence[str] = (), message: str | None = None
) -> Outcome:
    """A minor or major task must pass `verify.command`. That runs outside the lock, since it may take minutes."""
    config = load_config(project)
    if checks_tasks(config, session):
        found = closable(Ledger(current_store(project, session)).require_sound(), task)
        task = found.id
        if found.tier != "decomposed":  # Even if it is ticked already: an edit can do that.
            notes = [*notes, _verify(project, found, config)]
    return _perform(project, session, "close", task=task, notes=notes, message=message)


def block(project: Project, session: Session | None, task: str, reason: str) -> Outcome:
    return _perform(project, session, "block", task=task, reason=reason)


def unblock(project: Project, session: Session | None, task: str) -> Outcome:
    return _perform(project, session, "block", task=task)


def reopen(project: Project, session: Session | None, task: str, notes: Sequence[str] = ()) -> Outcome:
    return _perform(project, session, "reopen", task=task, notes=notes)


def archive(
    project: Project, session: Session | None, tasks: Sequence[str] = (), *, everything: bool = False
) -> Outcome:
    return _perform(project, session, "archive", tasks=list(tasks), everything=everything)


def note_edit(project: Project, session: Session, path: str, before: str) -> list[Task]:
    """The session has edited a file that held `before`. What it added, started or ticked there is its own.

    Gives the tasks that it ticked.
    """
    store = Store(project)
    folder, name = os.path.split(path)
    kind = store.location.kind_of(os.path.join(os.path.realpath(folder), name))
    if kind is None or kind == FINALIZED:
        return []
    ticked = []
    with locked(store):
        statuses = {task.id: task.status for task in Ledger.of(project, {kind: before}).documents[kind].tasks}
        tasks = Ledger(store).documents[kind].tasks
        agenda = Agenda(store, session)
        # A new id may be an old task in new words, and that is no reason to take it up.
        reworded = bool(statuses.keys() - {task.id for task in tasks})
        for task in (task for task in tasks if statuses.get(task.id) != task.status):
            if task.id in statuses and not task.open:
                agenda.note_closed(task)
                if handled.has_begun(store):
                    handled.note(store, task)
                ticked.append(task)
            elif task.open and (task.id in statuses or not reworded):
                agenda.adopt(task)
    return ticked


def locked(store: Store) -> locks.Lock:
    return locks.exclusive(os.path.join(store.state_folder, "ledger.lock"), LOCK_SECONDS)


def apply(project: Project, session: Session | None, change: str, arguments: dict[str, object]) -> Outcome:
    """Make a change on the disk. If an editor saves the file meanwhile, it is made again on what was saved."""
    store, arguments = Store(project), _masked(project, arguments)
    with locked(store):
        store.remove_leftovers()
        for attempts_left in reversed(range(ATTEMPTS)):
            editor = Editor(store, session)
            try:
                tasks = CHANGES[change](editor, **arguments)
                break
            except ChangedMeanwhile:
                if not attempts_left:
                    raise
        if store.location.name != DEFAULT_FOLDER:
            from unity_workflow.ledger import merge_driver

            merge_driver.follow_folder(project)
        if session and project.installed and change not in ("add", "archive"):  # Those leave what is in progress.
            _observe(session, editor)
    return Outcome(change, tasks, editor)


def _perform(project: Project, session: Session | None, change: str, **arguments: object) -> Outcome:
    if not session or not outbox.is_needed(session):
        return apply(project, session, change, arguments)
    arguments = _masked(project, arguments)
    with outbox.locked(session):
        store = current_store(project, session)
        editor = Editor(store if isinstance(store, Draft) else Draft(project), session)
        tasks = CHANGES[change](editor, **arguments)
        if change == "start":
            arguments["task"] = tasks[0].id  # Another may be next by then.
        outbox.post(session, change, arguments)
    return Outcome(change, tasks, editor, queued=True)


def _observe(session: Session, editor: Editor) -> None:
    """A task may start and close within one turn, and its cost must still be its own."""
    from unity_workflow.session import progress
    from unity_workflow.usage import timeline

    timeline.observe(session, progress.charged_to(session, editor.ledger, editor.agenda))


def checks_tasks(config: WorkflowConfig, session: Session | None) -> bool:
    """Under YOLO, closing a task also commits it."""
    commits = session is not None and yolo.is_on(session) and config.get("yolo.commit")
    return config.checks_at("task") or (commits and config.checks_at("commit"))


def _verify(project: Project, task: Task, config: WorkflowConfig) -> str:
    """The note that records a pass."""
    from unity_safety.verify.running import ProjectCheck

    check = ProjectCheck(project, config)
    now = check.snapshot()
    result = check.run(now, sorted(now.digests), in_hook=False)
    if result.passed:
        return f"Verified: `{' '.join(check.command.split())}` passed."
    raise UnityError(
        check.failure(result),
        state=f"{task.id} stays open." if task.open else f"{task.id} is ticked, but not verified.",
        fix=f"Fix the cause and close it again, or else:  unity tasks block {task.id} REASON",
    )


def _masked(project: Project, arguments: dict[str, object]) -> dict[str, object]:
    """With no secret in the words that would enter the ledger."""
    words = {name: value for name in ("text", "reason", "notes", "message") if (value := arguments.get(name))}
    if not words:
        return arguments
    mask = secrets.Masker(project).mask
    return arguments | {
        name: list(map(mask, value)) if isinstance(value, list | tuple) else mask(str(value))
        for name, value in words.items()
    }
