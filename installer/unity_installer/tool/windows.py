"""What publishing and removing the tool take on Windows alone."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

_REMOVE_LATER = """
import os, shutil, sys, time
for _ in range(120):
    time.sleep(0.5)
    for path in filter(os.path.exists, sys.argv[1:]):
        try:
            shutil.rmtree(path) if os.path.isdir(path) else os.unlink(path)
        except OSError:
            pass
    if not any(map(os.path.exists, sys.argv[1:])):
        break
"""


def add_to_path(folder: Path) -> bool:
    """Whether it had to be added. Without Git Bash, no hook can extend the PATH of the model's shell."""
    if sys.platform != "win32":
        return False
    import ctypes
    import winreg

    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            listed, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            listed, kind = "", winreg.REG_EXPAND_SZ
        if any(Path(os.path.expandvars(entry)) == folder for entry in listed.split(";")):
            return False
        winreg.SetValueEx(key, "Path", 0, kind, f"{listed.rstrip(';')};{folder}".lstrip(";"))
    # Tell Explorer, so that the next terminal has it.
    broadcast, setting_changed, skip_if_hung = 0xFFFF, 0x1A, 2
    ctypes.windll.user32.SendMessageTimeoutW(broadcast, setting_changed, 0, "Environment", skip_if_hung, 2000, None)
    return True


def remove_after_exit(paths: Sequence[Path]) -> None:
    """A running program's files cannot be deleted, so the Python that it was built on does it afterwards."""
    if sys.platform == "win32":
        subprocess.Popen(
            [Path(sys.base_prefix, "python.exe"), "-I", "-c", _REMOVE_LATER, *paths],
            cwd=sys.base_prefix,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            creationflags=subprocess.DETACHED_PROCESS,
        )
