"""What the model and the user are told when a command is stopped."""

import re
import shlex

from unity_core.clients import CLAUDE_CODE
from unity_safety.action import RUN, Action
from unity_safety.guard import passes
from unity_safety.guard.finding import SYNTAX, Finding

# Half of a command would be worse than none.
MAX_REPEATED = 4_000


def paste_line(command: str, cwd: str, language: str) -> str:
    """The command for a terminal that stands anywhere. No part of it runs unless the folder is reached."""
    command = command.strip("\n")
    if language == "powershell":
        folder = re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", cwd)
        return f"& {{ Set-Location -LiteralPath '{folder}' -ErrorAction Stop\n{command}\n}}"
    if "!" in command:
        command = f"bash -c {shlex.quote(command)}"  # A terminal would take it for a reference to its history.
    # The brackets also keep an `exit` or a `set -e` from closing the user's terminal.
    simple = not re.search(r"[\n;#]|\|\||(?<![&>])&(?![&>])", command)
    return f"cd {shlex.quote(cwd)} && " + (command if simple else f"(\n{command}\n)")


def reasons(findings: list[Finding]) -> str:
    return "\n".join(f"[{finding.rule}] {finding.reason}" for finding in findings)


def question(findings: list[Finding]) -> str:
    return f"Unity's guard asks before this runs.\n{reasons(findings)}"


def refusal(findings: list[Finding], action: Action, *, unattended: bool) -> str:
    if findings[0].rule == SYNTAX:
        return (
            f"This command has a syntax error, so none of it ran.\n{reasons(findings)}\n\n"
            "Fix it and try again. If you are sure that it is valid, write it in a plainer way."
        )
    return blocked(reasons(findings), action, unattended=unattended)


def blocked(why: str, action: Action, *, unattended: bool) -> str:
    nobody = " It would have asked, but under YOLO nobody is there to answer." if unattended else ""
    return f"Unity's guard blocked this command, and none of it ran.{nobody}\n{why}\n\n{_way_on(action)}"


def unasked(question: str, action: Action) -> str:
    start = f"Unity blocked this call, and none of it ran. It cannot ask the user in {action.actor.client.title}:"
    return f"{start}\n{question}\n\n{_way_on(action)}"


def _way_on(action: Action) -> str:
    return (
        "Do not work around the block with another command, a script or a change of settings. "
        f"If this is really what is wanted, {_handover(action)}"
    )


def _handover(action: Action) -> str:
    command = str(action.command)
    where = "" if action.actor.client is CLAUDE_CODE else " in a terminal of their own"
    allow = (
        f"the user can type `unity guard allow {passes.id_of(action)}`{where}, "
        "and you may then repeat it, unchanged, once."
    )
    if action.kind != RUN:
        return allow  # The tool may run it on another machine, so there is nothing to paste.
    start = f"{allow} Or give" if action.project.installed else "give"
    if len(command) > MAX_REPEATED:
        return (
            f"{start} the user the command exactly as you wrote it, to run in their own terminal in {action.actor.cwd}"
        )
    line = paste_line(command, action.actor.cwd, action.language)
    return f"{start} the user this to paste in their own terminal:\n\n{line}"
