"""A new test file."""

from unity_safety.laws.call import ToolCall
from unity_safety.laws.rulings import Ruling
from unity_workflow.laws.kinds import is_test


def check(call: ToolCall, law: Ruling) -> None:
    for write in call.writes:
        if not write.creates or write.moved_from or not is_test(write.name):
            continue
        if call.action.actor.unattended:
            law.remind("Keep this test only if nothing else can verify the task, and say why.")
        else:
            law.broken(
                f"{write.name} is a new test. Run the change by hand and report what you saw instead.", write.name
            )
