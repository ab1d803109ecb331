"""Telling whether a turn moved the work on, and whether it closed a milestone."""

from unity_core import git, worktree
from unity_core.errors import UnityError
from unity_workflow.ledger.identity import checksum
from unity_workflow.ledger.model import Ledger
from unity_workflow.yolo import Run
from unity_workflow.yolo.uncommitted import STATUS_SECONDS


def take_stock(run: Run, ledger: Ledger) -> None:
    """Note what the next turn's end is compared with, and count this turn as idle if it changed nothing."""
    tasks = [(task.id, task.status, task.blocked) for task in ledger.tasks]
    fingerprint = _fingerprint(run.session.project.work_root, (tasks, len(ledger.archive_text)))
    run.idle_turns = run.idle_turns + 1 if fingerprint == run.fingerprint else 0
    run.fingerprint = fingerprint
    run.milestones = _open_milestones(ledger)


def closed_milestones(ledger: Ledger, open_before: list[str]) -> list[str]:
    """The words of each."""
    gone = set(open_before) - set(_open_milestones(ledger))
    if not gone:
        return []
    # A milestone that was only reworded is gone too, but is not among the finished.
    return [task.text for task in (*ledger.tasks, *ledger.finalized) if not task.open and checksum(task.text) in gone]


def _open_milestones(ledger: Ledger) -> list[str]:
    return [checksum(task.text) for task in ledger.tasks if task.is_milestone and task.open]


def _fingerprint(work_root: str, ledger_state: object) -> str:
    """A long step moves on without closing, so the commit, the index and the files count too."""
    checkout = git.checkout_root(work_root)
    try:
        status = worktree.status(checkout, untracked="all", timeout=STATUS_SECONDS) if checkout else worktree.Status()
    except UnityError:
        status = worktree.Status()
    staged = [(change.code, change.staged_id) for change in status.changes]
    return worktree.fingerprint((change.path for change in status.changes), (ledger_state, status.commit, staged))
