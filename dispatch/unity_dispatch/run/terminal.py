"""The tmux window in which an interactive session runs."""

import os
import re

from unity_dispatch.launchers import tmux
from unity_dispatch.records import DispatchRecord


def _ask(record: DispatchRecord, *args: str) -> str:
    return tmux.call("-S", record.tmux_socket, *args).stdout if record.tmux_socket else ""


def own_socket(record: DispatchRecord) -> str | None:
    """The socket of the run's server, if this process is in it. tmux leaves that file behind when it ends."""
    path = os.environ.get("TMUX", "").rsplit(",", 2)[0]
    return path if path.endswith(record.run) else None


def screen(record: DispatchRecord) -> list[str]:
    """The lines that have words on them."""
    return [line.strip() for line in _ask(record, "capture-pane", "-p").splitlines() if re.search(r"\w", line)]


def dialog(record: DispatchRecord) -> str | None:
    """The first line of a question that fills the screen. No hook fires while one of these is open."""
    lines = screen(record)
    return lines[0] if lines and re.search("enter to (confirm|continue)", lines[-1], re.IGNORECASE) else None


def is_attached(record: DispatchRecord) -> bool:
    return bool(_ask(record, "list-clients").strip())


def attach_command(socket: str) -> list[str]:
    """tmux refuses to attach from inside another tmux while TMUX is set."""
    return ["env", "-u", "TMUX", tmux.locate(), "-u", "-S", socket, "attach-session"]
