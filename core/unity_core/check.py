"""Running a command that the user chose, such as the project's tests, under a time limit."""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from unity_core import secrets
from unity_core.project import find_project
from unity_core.system import platforms

TAIL_CHARACTERS = 4000
# Read well past the tail, so that a secret which the cut would split is still recognised.
READ_BYTES = 64 * 1024
POLL_SECONDS = 0.2
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


@dataclass(frozen=True)
class CheckResult:
    command: str
    exit_code: int | None  # None if it had to be ended.
    seconds: float
    tail: str  # The end of its output, with secrets masked.

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    @property
    def outcome(self) -> str:
        """Completes "The check "."""
        if self.exit_code is None:
            return f"was ended after {self.seconds:.0f} seconds"
        return "passed" if self.passed else f"failed with exit code {self.exit_code}"


def run_check(
    command: str,
    folder: str,
    timeout: float,
    *,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    should_stop: Callable[[], object] | None = None,
) -> CheckResult:
    """Run it in Bash, or where there is none in the system's shell."""
    bash = None if platforms.WINDOWS else shutil.which("bash")
    started = time.monotonic()
    # Not a pipe: a server that the command leaves behind would hold that open.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output:
        given.write(stdin)
        given.seek(0)
        process = subprocess.Popen(
            command,
            shell=True,
            executable=bash,
            cwd=folder,
            env=env,
            stdin=given,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
        try:
            while process.poll() is None and time.monotonic() - started < timeout:
                if should_stop and should_stop():
                    break
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(POLL_SECONDS)
        finally:
            if (exit_code := process.poll()) is None:
                # It stays in the caller's process group, so that whatever ends the caller ends it too.
                from unity_core.system.processes import end_trees  # psutil is slow to load.

                end_trees([process.pid])
                process.wait()
        output.seek(max(0, output.seek(0, os.SEEK_END) - READ_BYTES))
        text = _TERMINAL_CODES.sub("", output.read(READ_BYTES).decode(errors="replace")).strip()
    text = secrets.mask(text, find_project(folder))
    tail = text if len(text) <= TAIL_CHARACTERS else f"[...]{text[-TAIL_CHARACTERS:]}"
    return CheckResult(command, exit_code, time.monotonic() - started, tail)
