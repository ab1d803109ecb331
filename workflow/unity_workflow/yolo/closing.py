"""What follows a change to the ledger under YOLO: a closed task is committed, and goes into the report."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from unity_core import secrets, worktree
from unity_core.errors import UnityError
from unity_core.session import Session
from unity_core.wording import listed
from unity_workflow import yolo
from unity_workflow.config import load_config
from unity_workflow.ledger.actions import Outcome
from unity_workflow.ledger.identity import checksum
from unity_workflow.ledger.markdown import IN_PROGRESS, Task
from unity_workflow.ledger.model import lineage
from unity_workflow.session import outbox
from unity_workflow.yolo import commits, message
from unity_workflow.yolo.logbook import Closed, Logbook
from unity_workflow.yolo.ownership import Ownership

MAX_NAMED = 8
SANDBOXED = (
    "This session is sandboxed, and the repository's commit hooks would run outside the sandbox. "
    "Commit this task's files yourself."
)


def after(session: Session, outcome: Outcome, *, for_sandbox: bool = False) -> list[str]:
    """Gives what to tell the model. `for_sandbox` means that a hook made the change for a sandboxed command."""
    ownership = Ownership(session)
    commits_are_on = bool(ownership.checkout and load_config(session.project).get("yolo.commit"))
    if outcome.change == "close":
        return _after_close(session, outcome, ownership if commits_are_on else None, for_sandbox)
    try:
        if commits_are_on and outcome.change == "archive" and (outcome.tasks or outcome.folded):
            _add_ledger_to_last_commit(session, ownership, for_sandbox)
        elif commits_are_on and outcome.change == "block":
            _set_aside(ownership, outcome.task)
    except UnityError as error:
        return [f"YOLO: {error}"]
    return []


@contextmanager
def around_the_check(session: Session) -> Iterator[None]:
    """What changes while the project's check runs is the check's litter, or someone else's work."""
    if outbox.is_needed(session) or not load_config(session.project).get("verify.command"):
        yield
        return
    ownership = Ownership(session)
    before = {*ownership.changed(), *ownership.ledger_files(())}
    try:
        yield
    finally:
        ownership.hold(worktree.newly_changed(before, ownership.changed()))


def _after_close(session: Session, outcome: Outcome, ownership: Ownership | None, for_sandbox: bool) -> list[str]:
    logbook, task = Logbook(session), outcome.task
    entry = logbook.entry_for(task)
    lines = _commit(session, outcome, ownership, entry, for_sandbox) if ownership else []
    logbook.watch_commits()
    logbook.save()
    lines.append(f"YOLO: the reply that ends this turn must give {yolo.TEST_PLAN}.")
    run = yolo.Run(session)
    if task.is_milestone:
        # A turn's end looks for the milestones that were open at the last one, and this one may be newer.
        run.milestones.append(checksum(task.text))
        run.save()
        lines.append("A milestone has closed: archive it, report, and end your turn.")
    return lines


def _commit(session: Session, outcome: Outcome, ownership: Ownership, entry: Closed, for_sandbox: bool) -> list[str]:
    own: list[str] = []
    task, changed = outcome.task, ownership.changed()
    ledger = ownership.ledger_files(changed)
    try:
        own = ownership.own(changed, task.id)
        unsafe = [path for path in own if path not in ledger and commits.has_new_url_password(ownership.checkout, path)]
        own = [path for path in own if path not in unsafe]
        left_out = _left_out(ownership, changed.keys() - set(own), unsafe)
        if not own or (task.tier == "decomposed" and set(own) <= set(ledger)):
            return ["YOLO: nothing of this task's is left to commit.", *left_out]
        if for_sandbox and commits.has_commit_hooks(ownership.checkout):
            raise UnityError(SANDBOXED)
        text = message.for_task(session.project, task, outcome.commit_message)
        reminders = commits.commit(session, ownership.checkout, own, changed, text)
    except UnityError as error:
        ownership.hold((path for path in own if path not in ledger), [each.id for each in lineage(task)])
        entry.not_committed = secrets.mask(str(error), session.project)
        retry = (
            f"The task is closed. Once that is fixed, `unity tasks done {task.id} --message TEXT` commits it; "
            f"then archive it. {yolo.MESSAGE}"
        )
        return [f"YOLO did not commit. {error}", *([] if error.problem == SANDBOXED else [retry])]
    ownership.release(own)
    entry.commits.append(commits.head(ownership.checkout))
    entry.not_committed = ""
    return [f"YOLO committed {_named(own, ownership.checkout)}.", *left_out, *reminders]


def _add_ledger_to_last_commit(session: Session, ownership: Ownership, for_sandbox: bool) -> None:
    logbook = Logbook(session)
    entry = next((entry for entry in reversed(logbook.closed) if entry.commits), None)
    # After a refusal, the ledger would show a task as done whose work is in no commit.
    if not entry or logbook.closed[-1].not_committed or (for_sandbox and commits.has_commit_hooks(ownership.checkout)):
        return
    changed = ownership.changed()
    paths = ownership.own_ledger_files(changed)
    logbook.note_models_commits()
    if paths and commits.amend(session, ownership.checkout, paths, changed, entry.commits[-1]):
        entry.commits[-1] = commits.head(ownership.checkout)
        logbook.watch_commits()
        logbook.save()


def _set_aside(ownership: Ownership, task: Task) -> None:
    """Half-done work must not go into the next task's commit."""
    if not task.blocked or task.status != IN_PROGRESS:
        return
    changed = ownership.changed()
    own, ledger = ownership.own(changed, task.id), ownership.ledger_files(changed)
    ownership.hold((path for path in own if path not in ledger), [each.id for each in lineage(task)])


def _left_out(ownership: Ownership, changed: set[str], unsafe: list[str]) -> list[str]:
    lines = []
    if paths := ownership.touched_but_held(sorted(changed)):
        lines.append(
            "Left uncommitted, being private, a database, over 10 MB or not this task's alone: "
            f"{_named(paths, ownership.checkout)}. Leave them so, and tell the user."
        )
    if unsafe:
        lines.append(
            f"Left uncommitted, for a password in a URL: {_named(unsafe, ownership.checkout)}. "
            "Read it from the environment instead, and run `done` again."
        )
    return lines


def _named(paths: list[str], checkout: str) -> str:
    names = [os.path.relpath(path, checkout) for path in paths[:MAX_NAMED]]
    return listed(names, MAX_NAMED, len(paths))
