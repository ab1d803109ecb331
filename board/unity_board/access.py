"""Who may use the board. The token amounts to a shell, so it is never in an address, a command line or a cookie.

An address holds a ticket, which the page trades for the token. Cookies would also go to every other port of this host.
"""

import math
import os
import secrets
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil
from flask import Request, abort

from unity_board import callers
from unity_core import files
from unity_core.boards import LOOPBACK
from unity_core.claude import live

TICKET_SECONDS = 30 * 60
# A browser cannot set a socket's headers, but it can offer protocols.
SOCKET_TOKEN_PREFIX = "token."


@dataclass
class Ticket:
    text: str
    expires: float
    owner_only: bool


class Access:
    """A read-only board can do no harm, so its tickets never run out."""

    def __init__(self, *, read_only: bool) -> None:
        self.read_only = read_only
        self._token = secrets.token_urlsafe(32)
        self._tickets: list[Ticket] = []
        self._browsers: list[psutil.Process | None] = []  # Those of the user's that have traded a ticket.
        self._lock = threading.Lock()

    def new_ticket(self, *, for_command_line: bool = False) -> str:
        """Other users can read a command line, so a ticket that goes into one works only for this user."""
        lasts = math.inf if self.read_only and not for_command_line else TICKET_SECONDS
        ticket = Ticket(secrets.token_urlsafe(24), time.time() + lasts, for_command_line)
        with self._lock:
            self._tickets.append(ticket)
        return ticket.text

    def token_for(self, text: str, request: Request) -> str:
        with self._lock:
            ticket = next((ticket for ticket in self._tickets if _same(ticket.text, text)), None)
            if not ticket or time.time() > ticket.expires or (ticket.owner_only and not _comes_from_owner(request)):
                abort(403, "This address has been used, or is too old.")
            if ticket.expires != math.inf:
                self._tickets.remove(ticket)
        if not self.read_only:
            self._note_browser(callers.process_of(request))
        return self._token

    def _note_browser(self, process: psutil.Process | None) -> None:
        with suppress(psutil.Error):
            if not process or not live.comes_from_a_session(process):
                self._browsers.append(process)

    def require_browser(self, request: Request) -> None:
        """A browser keeps the token in a file, which a model could read. So the token alone answers no session."""
        if callers.process_of(request) not in self._browsers:
            abort(
                403,
                "Only the browser that opened the board can answer, until it is restarted, and not one that a session "
                "started. For a new address, press Enter in the terminal where `unity board` runs.",
            )

    def require_token(self, request: Request) -> None:
        offered = [request.headers.get("Authorization", "").removeprefix("Bearer ")]
        for protocol in request.headers.get("Sec-WebSocket-Protocol", "").split(","):
            offered.append(protocol.strip().removeprefix(SOCKET_TOKEN_PREFIX))
        if not any(_same(self._token, text) for text in offered):
            abort(403, "Open the address that `unity board` printed.")


def require_own_host(request: Request) -> None:
    """Any port, so that `ssh -L` works. A page that rebinds its own name to loopback still sends that name."""
    if request.headers.get("Host", "").lower().partition(":")[0] not in (LOOPBACK, "localhost"):
        abort(403, "The board answers only at 127.0.0.1 or localhost.")


def require_own_origin(request: Request) -> None:
    """A page on another port of this host is another origin, and is refused."""
    if request.headers.get("Origin", "").lower() != f"http://{request.headers['Host'].lower()}":
        abort(403, "Only the board's own page may do that.")


def _same(secret: str, offered: str) -> bool:
    return secrets.compare_digest(secret.encode(), offered.encode("utf-8", "replace"))


def _comes_from_owner(request: Request) -> bool:
    """Only Linux shows a browser's command line to everyone, and it also lists who owns each socket."""
    if sys.platform != "linux":
        return True
    theirs, ours = (f":{int(request.environ[port]):04X}" for port in ("REMOTE_PORT", "SERVER_PORT"))
    owners = []
    for table in ("tcp", "tcp6"):
        for line in files.read_text(f"/proc/net/{table}").splitlines()[1:]:
            _, local, remote, _, _, _, _, owner, _, inode, *_ = line.split()
            if local.endswith(theirs) and remote.endswith(ours):
                owners.append(int(owner) if inode != "0" else None)  # One that is closing is listed as root's.
    # WSL relays the connections of a Windows browser as root, who could do anything here in any case.
    return bool(owners) and all(owner in (os.getuid(), 0) for owner in owners)
