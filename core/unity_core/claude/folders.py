"""Where Claude Code keeps a project's memory and transcripts."""

import os
import re

from unity_core import git
from unity_core.claude import settings
from unity_core.project import Project
from unity_core.system import platforms

MAX_KEY_LENGTH = 200
DEFAULT_DAYS_KEPT = 30


def client_config_dir() -> str:
    """Where Claude Code keeps the user's own settings, commands, transcripts and memory."""
    return os.path.dirname(settings.user_path())


def project_key(path: str) -> str:
    """The client's folder name for a path. It works on UTF-16 code units, as JavaScript does."""
    if platforms.MACOS:
        import unicodedata

        path = unicodedata.normalize("NFC", path)
    units = memoryview(path.encode("utf-16", "replace")).cast("H")[1:]
    key = re.sub("[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(key) <= MAX_KEY_LENGTH:
        return key
    digest = 0
    for unit in units:
        digest = (31 * digest + unit) % 2**32
    digest, suffix = min(digest, 2**32 - digest), ""
    while digest:
        digest, digit = divmod(digest, 36)
        suffix = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + suffix
    return f"{key[:MAX_KEY_LENGTH]}-{suffix or 0}"


def chosen_key() -> str:
    """The name that replaces the key. The client takes it only together with a configuration folder."""
    name = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME", "")
    return name if os.environ.get("CLAUDE_CONFIG_DIR") and re.fullmatch("[A-Za-z0-9_-]{1,64}", name) else ""


def memory_folder(project: Project) -> str:
    """The folder that the client really reads."""
    chosen = settings.value(project, "autoMemoryDirectory")
    if isinstance(chosen, str) and (os.path.isabs(chosen) or chosen.startswith(("~/", "~\\"))):
        folder = os.path.normpath(os.path.expanduser(chosen))
        if folder != os.path.dirname(folder) and os.path.normpath(chosen) != "~":
            return folder
    root = os.path.realpath(project.root)
    checkout = git.checkout_root(root)
    key = chosen_key() or project_key(git.main_checkout(checkout) if checkout else root)
    base = os.environ.get("CLAUDE_CODE_REMOTE_MEMORY_DIR") or client_config_dir()
    return os.path.join(base, "projects", key, "memory")


def memory_is_on(project: Project) -> bool:
    if switch := os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "").strip():
        return not settings.is_switched_on(switch)
    return settings.value(project, "autoMemoryEnabled") is not False


def days_kept(project: Project) -> float:
    """How long the client keeps an unused session, and so how long it can be resumed."""
    days = settings.value(project, "cleanupPeriodDays")
    return max(days, DEFAULT_DAYS_KEPT) if isinstance(days, int | float) else DEFAULT_DAYS_KEPT
