"""Each run has a tmux server of its own, since a shared one would hand out the environment it first had."""

import os
import shutil
import signal
import subprocess
from contextlib import suppress

from unity_core.errors import UnityError
from unity_dispatch.launchers.launcher import Launch

# macOS allows a socket's path 103 bytes, and Linux 107.
MAX_SOCKET_BYTES = 103


def locate() -> str:
    if found := shutil.which("tmux"):
        return found
    raise UnityError(
        "tmux is not on PATH, and a dispatch runs in it.",
        fix="Install tmux (on Windows, in WSL), or run on another machine with --host.",
    )


def call(*args: str, env: dict[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    # No configuration is read: a user's may end detached sessions, or have a plugin save over their own.
    return subprocess.run(
        [locate(), "-u", "-f", os.devnull, *args],
        cwd="/",
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )


def _holds_socket(folder: str, server: str) -> bool:
    path = os.path.join(os.path.realpath(folder), f"tmux-{os.getuid()}", server)
    return len(os.fsencode(path)) <= MAX_SOCKET_BYTES


class Tmux:
    """A job is the runner's pid and its run, since after a reboot the pid alone may be another process's."""

    queues = False

    def check(self, options: list[str]) -> None:
        locate()
        if options:
            raise UnityError("tmux takes no launcher options.")

    def launch(self, launch: Launch) -> str:
        server, environment = f"unity-{launch.run}", dict(launch.environment)
        if not _holds_socket(environment.get("TMUX_TMPDIR", "/tmp"), server):
            del environment["TMUX_TMPDIR"]  # tmux then uses an owner-only folder in /tmp.
        done = call(
            *("-L", server, "new-session", "-d", "-s", launch.name, "-x", "200", "-y", "50"),
            *("-P", "-F", "#{pane_pid}", *launch.command, ";"),
            *("set", "-s", "escape-time", "10", ";"),
            *("set", "-g", "mouse", "on", ";"),  # Or terminals turn the wheel into arrow keys, which answer dialogs.
            # No shell is there to bring a suspended client back.
            *("bind", "-n", "C-z", "display-message", "A dispatch cannot be suspended.", ";"),
            *("set", "-g", "status-right", "Ctrl-b d leaves it running"),
            env=environment,
        )
        if not (pid := done.stdout.strip()).isdecimal():
            raise UnityError(f"tmux could not start: {done.stderr.strip()}")
        return f"{pid}@{launch.run}"

    def alive(self, jobs: list[str]) -> dict[str, str]:
        import psutil  # Slow to load, and `list` seldom gets this far.

        found = {}
        for job in jobs:
            pid, _, run = job.partition("@")
            with suppress(psutil.Error):
                if run in " ".join(psutil.Process(int(pid)).cmdline()):
                    found[job] = ""
        return found

    def cancel(self, job: str) -> None:
        if self.alive([job]):
            with suppress(ProcessLookupError):
                os.kill(int(job.partition("@")[0]), signal.SIGTERM)
