"""A headless run: one round, or with --ralph a loop of them."""

import os
import uuid
from dataclasses import dataclass
from pathlib import Path

from unity_core import worktree
from unity_core.errors import UnityError
from unity_dispatch import records, reports
from unity_dispatch.records import DispatchRecord
from unity_dispatch.review import work
from unity_dispatch.run import prompt, push
from unity_dispatch.run.conversation import Conversation
from unity_dispatch.run.supervisor import Supervisor
from unity_dispatch.run.turn import Turn
from unity_dispatch.settle import Outcome

MAX_LOGGED_CHARACTERS = 1000


@dataclass
class Round:
    turn: Turn  # Its last one.
    outcome: Outcome
    # Whether the session meant this as its last word. In a loop, that takes a report or the promise.
    is_final: bool
    check_failed: bool = False

    @property
    def kind_of_failure(self) -> str | None:
        if self.check_failed:
            return "check"
        return None if self.outcome.status == "succeeded" else self.turn.kind_of_failure


def run(supervisor: Supervisor) -> None:
    conversation = Conversation(supervisor)
    last_failure = None
    while True:
        played = _play_round(supervisor, conversation)
        footnote = push.run(supervisor) if supervisor.request.push and not supervisor.interruption() else ""
        failure = None
        if supervisor.request.ralph and played.kind_of_failure:
            failure = (played.kind_of_failure, _fingerprint(supervisor.current()))
        if ending := _ending(supervisor, conversation, played, is_stuck=bool(failure and failure == last_failure)):
            supervisor.settle(ending, footnote)
            return
        last_failure = failure
        status = "failed its check" if played.check_failed else played.outcome.status
        summary = played.turn.excerpts.start(played.outcome.summary, MAX_LOGGED_CHARACTERS)
        records.log(supervisor.record, f"Round {supervisor.record.round} {status}: {summary}")
        with supervisor.editing() as record:
            record.round += 1
            record.switch_to(str(uuid.uuid4()))
            if not played.check_failed:
                record.check = None


def _fingerprint(record: DispatchRecord) -> str:
    """The same for as long as nothing changes in the dispatch's folder, but for what git ignores."""
    try:
        with work.changes(record) as found:
            head, paths = found.head, [os.path.join(found.checkout, name) for name in found.uncommitted()]
    except UnityError:
        head, paths = None, sorted(map(str, Path(record.cwd).rglob("*")))
    plan = os.path.join(record.cwd, "IMPLEMENTATION_PLAN.md")  # A project may ignore it.
    return worktree.fingerprint([*(path for path in paths if not os.path.isdir(path)), plan], head)


def _heard(supervisor: Supervisor, turn: Turn) -> Round:
    """What the session says of its work."""
    request = supervisor.request
    if report := reports.read(supervisor.current()):
        return Round(turn, Outcome(report["outcome"], report["summary"]), is_final=True)
    if request.ralph and not turn.lost_failure and prompt.promises(turn.reply, request.spec):
        return Round(turn, Outcome("succeeded", f"{turn.reply}\n\n{turn.denials}"), is_final=True)
    return Round(turn, turn.outcome(), is_final=turn.finished and (turn.lost_failure or not request.ralph))


def _play_round(supervisor: Supervisor, conversation: Conversation) -> Round:
    """Give the task, and hand a failed check back until the session gives up."""
    head_before = work.commit_at(supervisor.record.cwd, "HEAD")
    played = _heard(supervisor, conversation.send(prompt.task(supervisor.current(), supervisor.request)))
    retries_left = supervisor.verify_retries
    while played.is_final and supervisor.record.verify and not supervisor.interruption():
        check = supervisor.check()
        if not check or check["passed"] or _has_given_up(supervisor, played):
            break
        reports.withdraw(supervisor.record)
        if not retries_left or conversation.is_over_budget:
            return Round(played.turn, played.outcome, is_final=False, check_failed=True)
        claim = played.outcome.summary
        played = _heard(supervisor, conversation.send(prompt.failed_check(check, retries_left)))
        retries_left -= 1
        if played.outcome.status == "succeeded" and not reports.read(supervisor.record):
            # It has not taken its claim back.
            played = Round(played.turn, Outcome("succeeded", _joined(claim, played.outcome.summary)), is_final=True)
    if _is_proven_despite_denials(supervisor.current(), played, head_before):
        return Round(played.turn, Outcome("succeeded", f"{played.turn.reply}\n\n{played.turn.denials}"), is_final=True)
    return played


def _is_proven_despite_denials(record: DispatchRecord, played: Round, head_before: str | None) -> bool:
    """With no report, a denied call counts against a run unless a new commit and the check speak for it."""
    if not played.is_final or not played.turn.failed_only_for_denials or reports.read(record):
        return False
    return bool(record.check and record.check["passed"]) and work.commit_at(record.cwd, "HEAD") != head_before


def _has_given_up(supervisor: Supervisor, played: Round) -> bool:
    report = reports.read(supervisor.record)
    return report["outcome"] == "failed" if report else played.turn.lost_failure


def _joined(earlier: str, later: str) -> str:
    return earlier if later in earlier else f"{earlier}\n\n{later}"


def _ending(supervisor: Supervisor, conversation: Conversation, played: Round, *, is_stuck: bool) -> Outcome | None:
    """The run's outcome, or None if another round follows. Settling puts a failed check in front of it."""
    request, record, summary = supervisor.request, supervisor.current(), played.outcome.summary
    if interruption := supervisor.interruption():
        return interruption
    if played.is_final:
        return played.outcome
    if played.turn.is_over_budget or conversation.is_over_budget:
        budget = f"The budget of ${request.budget_usd:g} ran out in round {record.round}"
        return Outcome("failed", f"{budget}: ${conversation.spent:.4f} spent.")
    if not request.ralph or played.turn.is_hopeless or not record.has_started:
        return played.outcome
    if is_stuck:
        return Outcome("failed", f"Two rounds in a row failed in the same way, and nothing changed.\n\n{summary}")
    if record.round >= request.ralph:
        cap = f"The limit of {request.ralph} rounds was reached before the plan was done."
        return Outcome("failed", f"{cap}\n\n{summary}")
    return None
