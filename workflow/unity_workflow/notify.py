"""Telling the user, at an address of their choice, that unattended work has ended or waits for them.

Run as a program, this sends the line on its standard input.
"""

import os
import re
import subprocess
import sys
import threading
from contextlib import suppress

from unity_core import files, journal, secrets
from unity_core.errors import UnityError
from unity_core.project import Project
from unity_core.system import folders
from unity_core.wording import clip, on_one_line

MAX_STATE, MAX_TASK, MAX_ANSWER = 160, 100, 300
MAX_MASKED = 32_000
MAX_ADDRESS = 4096
TEST = "Unity will tell you here when unattended work ends or waits for you."
SERVICES = "https://github.com/caronc/apprise#supported-notifications"


def _address_file() -> str:
    return folders.config("notify-address")


def _failure_file() -> str:
    return folders.state("notify-failure.json")


def _address() -> str:
    return files.read_text(_address_file(), MAX_ADDRESS).strip()


def is_on() -> bool:
    return bool(_address())


def service() -> str:
    """The address's scheme, which is all of it that is no secret. Empty if there is none."""
    return _address().partition("://")[0] if "://" in _address() else ""


def last_failure() -> str:
    """Why the last message was not sent. Empty if it was."""
    failure = files.read_state(_failure_file())
    return f"The notification of {failure.get('time')} was not sent. {failure.get('why')}" if failure else ""


def turn_on(address: str) -> None:
    """Only an address that has taken a test message is remembered."""
    address = address.strip()
    if why := _deliver(address, TEST):
        raise UnityError(
            f"The test message was not sent. {why}",
            state="The address was not saved.",
            fix=f"See how each service's address is written:  {SERVICES}",
        )
    files.write_atomic(_address_file(), f"{address}\n", mode=0o600)
    files.remove(_failure_file())


def turn_off() -> None:
    files.remove(_address_file())
    files.remove(_failure_file())


def send(project: Project, state: str, task: str, *, linger: bool = False) -> None:
    """Returns at once. With `linger`, this process does not exit before the message is out."""
    if not is_on():
        return
    mask = secrets.Masker(project).mask

    def short(text: str, length: int) -> str:
        return clip(" ".join(on_one_line(mask(text[:MAX_MASKED])).split()), length)

    line = f"{short(os.path.basename(project.root), MAX_TASK)}: {short(state, MAX_STATE)}"
    if task:
        line += f" Task: {short(task, MAX_TASK)}"
    try:
        sender = subprocess.Popen(
            [sys.executable, "-I", "-m", "unity_workflow.notify"],
            cwd=os.path.abspath(os.sep),
            # A dispatch ends each process that carries its variables.
            env={name: value for name, value in os.environ.items() if not name.startswith("UNITY_DISPATCH_")},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        assert sender.stdin
        with sender.stdin:
            sender.stdin.write(line.encode())
    except OSError as error:
        _record(str(error))
    else:
        threading.Thread(target=sender.wait, daemon=not linger).start()


def _deliver(address: str, line: str) -> str:
    """Why it was not sent; empty if it was."""
    import apprise  # It loads a module for each service, which only the sender should wait for.

    services = apprise.Apprise()
    with apprise.LogCapture(level=apprise.logging.WARNING, fmt="%(message)s") as log:  # type: ignore[no-untyped-call]
        if len(address) > MAX_ADDRESS or not address.isprintable() or not services.add(address):
            return "That is not an address that Apprise knows."
        if services.notify(body=line, body_format=apprise.NotifyFormat.TEXT):
            return ""
        said = " ".join(log.getvalue().split())
    for part in re.findall(r"[^:/@?&=#]{6,}", address.partition("://")[2]):
        said = said.replace(part, secrets.MASK)
    return clip(on_one_line(said), MAX_ANSWER) or "The service refused it."


def _record(why: str) -> None:
    with suppress(OSError):
        if why:
            files.write_atomic(_failure_file(), files.dump_json({"time": journal.local_time(), "why": why}), mode=0o600)
        else:
            files.remove(_failure_file())


if __name__ == "__main__":
    try:
        _record(_deliver(_address(), sys.stdin.buffer.read().decode()))
    except Exception as crash:
        _record(f"The sender failed ({type(crash).__name__}).")
