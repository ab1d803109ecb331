"""Unity's folders in the user's home. These are the places that platformdirs names, without its import time."""

import os

from unity_core.system.platforms import MACOS, WINDOWS

NAME = "unity-workflow"


def state(*names: str) -> str:
    """For what must outlive a project: backups, checkpoints, dispatch records and logs."""
    return os.path.join(_base("XDG_STATE_HOME", ".local/state", "Library/Application Support"), NAME, *names)


def boards() -> str:
    """Where each open board that can answer a session lists itself."""
    return state("boards")


def config(*names: str) -> str:
    return os.path.join(_base("XDG_CONFIG_HOME", ".config", "Library/Application Support"), NAME, *names)


def cache(*names: str) -> str:
    """For what can be made again. Nothing here may decide a result."""
    own = os.path.join(NAME, "Cache") if WINDOWS else NAME
    return os.path.join(_base("XDG_CACHE_HOME", ".cache", "Library/Caches"), own, *names)


def _base(variable: str, on_linux: str, on_macos: str) -> str:
    if WINDOWS:
        return os.environ.get("LOCALAPPDATA") or os.path.expanduser(r"~\AppData\Local")
    chosen = os.environ.get(variable, "").strip()
    return chosen if os.path.isabs(chosen) else os.path.join(os.path.expanduser("~"), on_macos if MACOS else on_linux)
