"""Which process on this machine has made a request."""

from contextlib import suppress

import psutil
from flask import Request


def process_of(request: Request) -> psutil.Process | None:
    """None if it cannot be seen, as with another user's, or the ssh server that forwards a port."""
    ports = int(request.environ["REMOTE_PORT"]), int(request.environ["SERVER_PORT"])
    try:
        sockets = [(each.pid, each.laddr, each.raddr) for each in psutil.net_connections("tcp")]
    except psutil.AccessDenied:  # macOS answers only for one process at a time.
        sockets = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                sockets += [(process.pid, each.laddr, each.raddr) for each in process.net_connections("tcp")]
    for pid, local, remote in sockets:
        if pid and local and remote and (local[1], remote[1]) == ports:
            with suppress(psutil.Error):
                return psutil.Process(pid)
    return None
