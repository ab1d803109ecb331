"""Answering a session's request for permission, or its question."""

from unity_board import request_view
from unity_board.actions.fields import Fields
from unity_board.board import Board
from unity_board.jobs import Job, JobResult
from unity_core.errors import UnityError

DENIED = "The user denied this."


def allow(board: Board, fields: Fields, job: Job) -> JobResult:
    request = board.requests.find(fields["request"])
    board.requests.answer(request, {"allow": True, "reason": "", "answers": None})
    return JobResult(f"Sent your permission to {request.session.name}.")


def deny(board: Board, fields: Fields, job: Job) -> JobResult:
    request, reason = board.requests.find(fields["request"]), fields["reason"].strip()
    words = f"{DENIED} Their reason: {reason}" if reason else DENIED
    board.requests.answer(request, {"allow": False, "reason": words, "answers": None})
    return JobResult(f"Sent your refusal to {request.session.name}.")


def choose(board: Board, fields: Fields, job: Job) -> JobResult:
    request, answers = board.requests.find(fields["request"]), {}
    for number, question in enumerate(request_view.questions(request)):
        chosen = [
            option.label
            for index, option in enumerate(question.options)
            if fields[f"choice-{number}"] == str(index) or fields[f"choice-{number}-{index}"]
        ]
        if own_words := fields[f"other-{number}"].strip():
            # A radio button cannot be unticked, so the words replace it.
            chosen = [*chosen, own_words] if question.takes_many else [own_words]
        if not chosen:
            raise UnityError(f"This has no answer yet: {question.text}")
        answers[question.text] = ", ".join(chosen)
    board.requests.answer(request, {"allow": True, "reason": "", "answers": answers})
    return JobResult(f"Sent your answer to {request.session.name}.")


def leave(board: Board, fields: Fields, job: Job) -> JobResult:
    request = board.requests.find(fields["request"])
    board.requests.answer(request, {})
    return JobResult(f"Answer it in the terminal of {request.session.name}.")
