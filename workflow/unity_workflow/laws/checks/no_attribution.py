"""Claude's trailer or footer in a commit, a tag, a pull request or a file."""

from unity_safety.laws import messages
from unity_safety.laws.call import ToolCall
from unity_safety.laws.rulings import Ruling
from unity_workflow.laws import kinds
from unity_workflow.laws.credit import credit_in


def check(call: ToolCall, law: Ruling) -> None:
    if call.effects and (credit := credit_in("\n".join(messages.all_in(call)))):
        then = "from the commit's message" if call.commit else "then run the command again"
        law.broken(f"Remove the line {credit!r}, and any other credit to Claude, {then}.")
    for write in call.sampled_writes:
        is_output = write.call and not (kinds.is_code(write.name) or kinds.is_prose(write.name))
        if is_output or write.moved_from or kinds.is_workflow_doc(call, write.name):
            continue
        if credit := credit_in(write.difference.added):
            law.remind(f"Take the line {credit!r} out of {write.name}, unless it is an example.", write.name, credit)
