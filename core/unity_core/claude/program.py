"""The Claude Code client on this machine."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from unity_core.errors import UnityError
from unity_core.system import platforms

# The first to honour "onFailure": "block", which keeps a broken guard from waving commands through.
OLDEST = (2, 1, 295)


def find() -> str | None:
    """The client's own installer uses a folder that a login over ssh may not have on its PATH."""
    found = shutil.which("claude") or shutil.which("claude", path=os.path.expanduser("~/.local/bin"))
    return found and os.path.abspath(found)


def locate() -> str:
    if found := find():
        return found
    raise UnityError("`claude` is not on PATH.", fix="Install Claude Code and sign in, then try again.")


def _ask(argument: str, cwd: Path | None = None) -> str | None:
    """What the client prints, or None if it is not on PATH or does not answer."""
    if not (claude := find()):
        return None
    offline = os.environ | {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    try:
        done = subprocess.run([claude, argument], cwd=cwd, env=offline, input=b"", capture_output=True, timeout=20)
    except (OSError, subprocess.TimeoutExpired):
        return None
    # It saves this file anew, so a run as root would lock the owner out of their own client.
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~")
    platforms.give_to_owner_of(os.path.join(folder, ".claude.json"), folder)
    return done.stdout.decode(errors="replace")


def version() -> tuple[int, ...] | None:
    found = re.search(r"(\d+)\.(\d+)\.(\d+)", _ask("--version") or "")
    return tuple(map(int, found.groups())) if found else None


def invalid_settings(project: Path) -> list[str] | None:
    """The client's complaints about its settings files, each starting with a path; None if it did not answer."""
    if not (report := _ask("doctor", project)):
        return None
    section = re.search(r"^Invalid settings\r?\n((?:[- ].*\n)+)", report, re.MULTILINE)
    return [line[2:] for line in section[1].splitlines() if line.startswith("- ")] if section else []


def dotted(numbers: tuple[int, ...]) -> str:
    return ".".join(map(str, numbers))


def too_old(found: tuple[int, ...] | None) -> str | None:
    if found and found < OLDEST:
        return f"Claude Code {dotted(found)} is older than {dotted(OLDEST)}, which Unity's hooks need."
    return None
