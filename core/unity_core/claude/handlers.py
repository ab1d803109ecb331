"""Which of Unity's hooks an entry in a client's settings runs."""

import re

HOOK_PROGRAM = "unity-hook"
_DIRECT = r"""(?:^|[/\\])unity-hook(?:\.exe)?['"]?(?: +([\w-]+))?$"""
_SEARCHING = r"""^for u in .* unity-hook; do .*? exec "\$u" ([\w -]+); done"""


def hook_name(value: object) -> str | None:
    """What follows `unity-hook` in a handler or a status line."""
    if not isinstance(value, dict):
        return None
    command = str(value.get("command"))
    if match := re.search(_SEARCHING, command) or re.search(_DIRECT, command):
        return match[1] or " ".join(map(str, value.get("args") or ()))
    return None
