"""Each run has a tmux server of its own, since a shared one would hand out the environment it first had."""

from __future__ import annotations

import os
import re
import shutil
import subprocess

from unity_core.errors import UnityError
from unity_dispatch import client
from unity_dispatch.records import LOG, DispatchRecord


def locate() -> str:
    if found := shutil.which("tmux"):
        return found
    raise UnityError(
        "tmux is not on PATH, and a dispatch runs in it.",
        fix="Install tmux (on Windows, in WSL), or run on another machine with --host.",
    )


def _run(record: DispatchRecord, *args: str) -> subprocess.CompletedProcess[str]:
    server = ["-S", record.tmux_socket] if record.tmux_socket else ["-L", f"unity-{record.run}"]
    # No configuration is read: a user's may end detached sessions, or have a plugin save over their own.
    return subprocess.run(
        [locate(), "-u", "-f", os.devnull, *server, *args],
        cwd="/",
        env=client.run_environment(record),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )


def launch(record: DispatchRecord) -> int:
    """Start the runner, and give its pid."""
    runner = ["/bin/sh", "-c", 'exec "$@" 2>>"$0"', record.path(LOG), *client.python_command("runner", record)]
    done = _run(
        record,
        *("new-session", "-d", "-s", record.name, "-x", "200", "-y", "50", "-P", "-F", "#{pane_pid}", *runner, ";"),
        *("set", "-s", "escape-time", "10", ";"),
        *("set", "-g", "status-right", "Ctrl-b d leaves it running"),
    )
    if not done.stdout.strip().isdecimal():
        raise UnityError(f"tmux could not start: {done.stderr.strip()}")
    return int(done.stdout)


def own_socket(record: DispatchRecord) -> str | None:
    """The socket of the run's server, if this process is in it. tmux leaves that file behind when it ends."""
    path = os.environ.get("TMUX", "").rsplit(",", 2)[0]
    return path if path.endswith(record.run) else None


def screen(record: DispatchRecord) -> list[str]:
    """The lines that have words on them."""
    return [line.strip() for line in _run(record, "capture-pane", "-p").stdout.splitlines() if re.search(r"\w", line)]


def dialog(record: DispatchRecord) -> str | None:
    """The first line of a question that fills the screen. No hook fires while one of these is open."""
    lines = screen(record)
    return lines[0] if lines and re.search("enter to (confirm|continue)", lines[-1], re.IGNORECASE) else None


def is_attached(record: DispatchRecord) -> bool:
    return bool(_run(record, "list-clients").stdout.strip())


def attach(record: DispatchRecord) -> int:
    outside_tmux = {name: value for name, value in os.environ.items() if name != "TMUX"}
    return subprocess.call([locate(), "-S", str(record.tmux_socket), "attach-session"], env=outside_tmux)
