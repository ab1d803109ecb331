"""Keeping the user's own words, which a summary would paraphrase."""

from __future__ import annotations

from unity_core.session import privacy, user_requests
from unity_hooks.event import Event, Reply


def run(event: Event, reply: Reply) -> None:
    if event.user_prompt and not privacy.saves_nothing():
        user_requests.record(event.session, event.user_prompt)
