"""What the model and the user are told when a command is stopped."""

from __future__ import annotations

import re
import shlex

TYPE_CHECKING = False
if TYPE_CHECKING:
    from unity_hooks.guard.judge import Finding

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


def refusal(findings: list[Finding], command: str, cwd: str, language: str, *, unattended: bool) -> str:
    why = " It would have asked, but under YOLO nobody is there to answer." if unattended else ""
    if len(command) > MAX_REPEATED:
        handover = f"give the user the command exactly as you wrote it, to run in their own terminal in {cwd}"
    else:
        handover = f"give the user this to paste in their own terminal:\n\n{paste_line(command, cwd, language)}"
    return (
        f"Unity's guard blocked this command, and none of it ran.{why}\n{reasons(findings)}\n\n"
        "Do not work around the block with another command, a script or a change of settings. "
        f"If this is really what is wanted, {handover}"
    )
