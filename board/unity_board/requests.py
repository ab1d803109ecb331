"""The requests for permission, and the questions, that sessions' hooks have put before this board."""

from __future__ import annotations

import secrets
import threading
import time
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import psutil

from unity_board import activity
from unity_core.claude import QUESTION_TOOL, live, transcripts
from unity_core.claude.live import LiveSession
from unity_core.errors import UnityError

LOOK_SECONDS = 0.2
DIALOG_SECONDS = 3  # Within this of a request, the client has opened its own dialog, if it is going to.
# The client shows a background subagent's request only once the hook has let go of it. So the board keeps one only
# while its page is in front, or for long enough to bring it there.
HELD_SECONDS = 15
PAGE_GONE_SECONDS = 5


@dataclass(eq=False)
class Request:
    session: LiveSession
    hook: psutil.Process
    tool: str
    input: dict[str, Any]
    cwd: str
    subagent: str
    subagent_kind: str
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    time: float = field(default_factory=time.time)
    dialog: LiveSession | None = None  # The session as it was when its own dialog was first seen.
    answer: dict[str, object] = field(default_factory=dict)
    ended: threading.Event = field(default_factory=threading.Event)

    @property
    def is_question(self) -> bool:
        return self.tool == QUESTION_TOOL

    @property
    def is_held(self) -> bool:
        """Whether the terminal shows it only once the board has let go."""
        return bool(self.subagent) and not self.dialog


class Requests:
    def __init__(self) -> None:
        self._open: dict[str, Request] = {}
        self._lock = threading.Lock()
        self._page_seen = self._page_in_front = 0.0

    def note_page(self, *, in_front: bool) -> None:
        self._page_seen = time.time()
        if in_front:
            self._page_in_front = self._page_seen

    def waiting(self) -> list[Request]:
        with self._lock:
            return list(self._open.values())

    def wait_for_answer(self, request: Request) -> dict[str, object]:
        """Empty if the request is left to the terminal."""
        try:
            while not request.ended.is_set() and self._can_be_answered(request):
                with self._lock:
                    if not request.ended.is_set():
                        self._open[request.id] = request
                request.ended.wait(LOOK_SECONDS)
        finally:
            with self._lock:
                self._open.pop(request.id, None)
        return request.answer

    def find(self, request_id: str) -> Request:
        request = self._open.get(request_id)
        if not request or not self._can_be_answered(request):
            raise _too_late()
        return request

    def answer(self, request: Request, answer: dict[str, object]) -> None:
        with self._lock:
            if not self._open.pop(request.id, None):
                raise _too_late()
            request.answer = answer
            request.ended.set()

    def _can_be_answered(self, request: Request) -> bool:
        """The client leaves the hook running after an answer in the terminal, so the board must notice that itself."""
        now = live.sessions().get(request.session.id)
        if not now or now.state not in live.RUNNING or not request.hook.is_running() or _has_result(request):
            return False
        has_dialog = now.state == "waiting" and now.waiting_for != live.MENU_OPEN
        if has_dialog and not request.dialog:
            is_its_own = not request.subagent or abs(now.changed - request.time) < DIALOG_SECONDS
            request.dialog = now if is_its_own else None
        if request.dialog:
            is_another = now.changed != request.dialog.changed and now.waiting_for == request.dialog.waiting_for
            return now.state == "waiting" and not is_another
        if request.subagent:
            return self._may_hold(request)
        return now.state == "waiting" or time.time() - request.time < DIALOG_SECONDS

    def _may_hold(self, request: Request) -> bool:
        now = time.time()
        if now - self._page_seen > PAGE_GONE_SECONDS:
            return now - request.time < 1  # A subagent in the foreground is about to show its dialog.
        return now - request.time < HELD_SECONDS or now - self._page_in_front < PAGE_GONE_SECONDS


def _too_late() -> UnityError:
    return UnityError("That request is no longer open here.", state="Your answer was not sent.")


def _has_result(request: Request) -> bool:
    """With several dialogs in a row, the session goes on waiting when one of them has been answered."""
    transcript = activity.transcript_of(request.session)
    if transcript and request.subagent:
        transcript = next((path for path in transcripts.side_files(transcript) if request.subagent in path), None)
    try:
        return transcripts.has_ended(
            islice(transcripts.rows_backwards(transcript), activity.ROWS_SEARCHED),
            request.tool,
            request.input,
            request.time,
        )
    except OSError:
        return False
