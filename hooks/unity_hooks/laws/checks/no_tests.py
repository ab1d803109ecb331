"""A new test file."""

from __future__ import annotations

from unity_core.session import yolo
from unity_hooks.laws.call import ToolCall
from unity_hooks.laws.kinds import is_test
from unity_hooks.laws.rulings import Ruling


def check(call: ToolCall, law: Ruling) -> None:
    for write in call.writes:
        if not write.creates or write.moved_from or not is_test(write.name):
            continue
        if yolo.is_on(call.event.session):
            law.remind("Keep this test only if nothing else can verify the task, and say why.")
        else:
            law.broken(f"{write.name} is a new test. Run the change by hand and report what you saw instead.")
