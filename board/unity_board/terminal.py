"""Joining a browser's socket to a program in a pseudo-terminal. Binary frames are bytes; a text frame is a size."""

from __future__ import annotations

import contextlib
import json
import os
import selectors
import threading
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from simple_websocket import ConnectionClosed

from unity_core.errors import UnityError
from unity_core.system import platforms

MOST_CELLS = 1000  # Across, or down.
BLOCK_BYTES = 1 << 16
LOOK_UP_SECONDS = 0.2
CLOSE_SECONDS = 5


class Socket(Protocol):
    def send(self, data: bytes | str) -> None: ...
    def receive(self, timeout: float | None = None) -> bytes | str | None: ...


class Size(NamedTuple):
    rows: int
    columns: int

    @classmethod
    def of(cls, frame: bytes | str | None) -> Size:
        try:
            size = json.loads(frame or "")
            return cls(*(max(2, min(MOST_CELLS, int(size[name]))) for name in cls._fields))
        except (ValueError, KeyError, TypeError, OverflowError):
            raise UnityError("The page sent a terminal size that cannot be read.", fix="Reload the page.") from None


def check_platform() -> None:
    if platforms.WINDOWS:
        raise UnityError("The terminal needs tmux, which Windows lacks.", fix="Run `unity board` in WSL.")


@dataclass(eq=False)
class _Attached:
    session: str
    ended: threading.Event = field(default_factory=threading.Event)
    closed: threading.Event = field(default_factory=threading.Event)


class Terminals:
    """Those that the board's pages have open."""

    def __init__(self) -> None:
        self._open: set[_Attached] = set()

    def attach(self, session: str, socket: Socket, command: list[str], size: Size) -> None:
        self._open.add(attached := _Attached(session))
        try:
            _bridge(socket, command, size, attached.ended)
        finally:
            self._open.remove(attached)
            attached.closed.set()

    def detach(self, session: str) -> None:
        for attached in [each for each in self._open.copy() if each.session == session]:
            attached.ended.set()
            attached.closed.wait(CLOSE_SECONDS)


def _bridge(socket: Socket, command: list[str], size: Size, ended: threading.Event) -> None:
    """Until the page or the program ends. The program is tmux's client, so the session itself runs on."""
    from ptyprocess import PtyProcess  # It cannot be imported on Windows.

    environment = {name: value for name, value in os.environ.items() if name not in ("TMUX", "TMUX_PANE")}
    program = PtyProcess.spawn(command, env=environment | {"TERM": "xterm-256color"}, dimensions=size)
    output = threading.Thread(target=_send_output, args=(program.fd, socket, ended), daemon=True)
    output.start()
    try:
        while not ended.is_set():
            frame = socket.receive(LOOK_UP_SECONDS)
            if isinstance(frame, str):
                program.setwinsize(*Size.of(frame))
            elif frame:
                _write_all(program.fd, frame)
    finally:
        ended.set()
        output.join()
        program.close()


def _send_output(terminal: int, socket: Socket, ended: threading.Event) -> None:
    # Reading a terminal whose program has ended is an error on Linux, and gives nothing elsewhere.
    with contextlib.suppress(OSError, ConnectionClosed), selectors.SelectSelector() as selector:
        selector.register(terminal, selectors.EVENT_READ)
        while not ended.is_set():
            if selector.select(LOOK_UP_SECONDS):
                if not (data := os.read(terminal, BLOCK_BYTES)):
                    break
                socket.send(data)
    ended.set()


def _write_all(terminal: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(terminal, rest) :]
