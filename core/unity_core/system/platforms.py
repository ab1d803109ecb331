"""What differs between Linux, macOS and Windows."""

import os
import sys
import time

WINDOWS = sys.platform == "win32"
MACOS = sys.platform == "darwin"
IGNORES_CASE = WINDOWS or MACOS
REPLACE_SECONDS = 3
FICLONE = 0x40049409


def executable_name(program: str) -> str:
    return f"{program}.exe" if WINDOWS else program


def description() -> str:
    if sys.platform == "win32":
        return f"Windows {os.environ.get('PROCESSOR_ARCHITECTURE', '')}".strip()
    name = "macOS" if MACOS else os.uname().sysname
    return f"{name} {os.uname().machine}" + (" (WSL)" if os.environ.get("WSL_DISTRO_NAME") else "")


def has_display() -> bool:
    return WINDOWS or MACOS or any(name in os.environ for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))


def machine() -> str:
    """Where a process id means something: a project may be shared with a container, a sandbox or a cluster."""
    if sys.platform == "win32":
        return os.environ.get("COMPUTERNAME", "")
    namespace = "/proc/self/ns/pid"
    return os.uname().nodename + (os.readlink(namespace) if os.path.islink(namespace) else "")


def is_running(pid: int) -> bool:
    try:
        if sys.platform == "win32":  # There, signal 0 is Ctrl-C.
            import _winapi

            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid)
            running = _winapi.WaitForSingleObject(handle, 0) == _winapi.WAIT_TIMEOUT
            _winapi.CloseHandle(handle)
            return running
        os.kill(pid, 0)
    except PermissionError:
        pass
    except (OSError, OverflowError):
        return False
    return True


def replace(source: str, destination: str) -> None:
    """Rename over a file. Windows refuses while any reader has it open, which lasts only a moment."""
    deadline = time.monotonic() + REPLACE_SECONDS
    while True:
        try:
            return os.replace(source, destination)
        except PermissionError:
            if not WINDOWS or time.monotonic() > deadline:
                raise
        time.sleep(0.01)


def give_to_owner_of(path: str, model: str) -> None:
    """Or root, in a container that mounts the project, would lock the user out of their own files."""
    if sys.platform == "win32":
        return
    try:
        wanted, present = os.stat(model), os.lstat(path)
        if (wanted.st_uid, wanted.st_gid) != (present.st_uid, present.st_gid):
            os.lchown(path, wanted.st_uid, wanted.st_gid)
    except OSError:
        pass  # Only root may give a file away.


def clone(source: int, destination: int) -> bool:
    """Make an empty file share another's blocks, as Btrfs and XFS can. Takes descriptors, and tells if it worked."""
    if sys.platform != "linux":
        return False
    import fcntl

    try:
        fcntl.ioctl(destination, FICLONE, source)
    except OSError:
        return False
    return True
