"""An administrator's settings, from whichever source on this machine the client takes them."""

import getpass
import json
import sys
from collections.abc import Iterator

from unity_core.claude.settings import MANAGED, SettingsFile, managed_files
from unity_core.system.platforms import MACOS

PREFERENCES = "/Library/Managed Preferences/{}com.anthropic.claudecode.plist"
REGISTRY_KEY = r"SOFTWARE\Policies\ClaudeCode"


def managed_settings() -> list[SettingsFile]:
    """The client uses the first source that says anything. What a server sends it cannot be seen from here."""
    return next(filter(None, _sources()), [])


def _sources() -> Iterator[list[SettingsFile]]:
    if MACOS:
        yield _preferences(PREFERENCES.format(f"{getpass.getuser()}/"))
        yield _preferences(PREFERENCES.format(""))
    yield _registry("HKEY_LOCAL_MACHINE")
    yield managed_files()
    yield _registry("HKEY_CURRENT_USER")


def _preferences(path: str) -> list[SettingsFile]:
    import plistlib

    try:
        with open(path, "rb") as file:
            content = plistlib.load(file)
    except (OSError, ValueError):
        return []
    return [SettingsFile(MANAGED, path, content)] if content else []


def _registry(hive: str) -> list[SettingsFile]:
    if sys.platform != "win32":
        return []
    import winreg

    try:
        with winreg.OpenKey(getattr(winreg, hive), REGISTRY_KEY) as key:
            content = json.loads(winreg.QueryValueEx(key, "Settings")[0])
    except (OSError, TypeError, ValueError):
        return []
    return [SettingsFile(MANAGED, f"{hive}\\{REGISTRY_KEY}", content)] if content else []
