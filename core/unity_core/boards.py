"""How a session's hook puts a request before the user's open boards, and knows them from an impostor.

A board lists itself in a file, but a model can write files. So a file only says where to look: the process must be
this very installation's `unity board`, must hold the port, and must not have come from a session.
"""

import http.client
import json
import os
import queue
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil

from unity_core import files
from unity_core.claude import live
from unity_core.system import folders

LOOPBACK = "127.0.0.1"
REQUEST_PATH = "/requests"


@contextmanager
def listed(port: int) -> Iterator[None]:
    """For a board, while it takes requests."""
    files.make_folders(folders.boards(), 0o700)
    path = os.path.join(folders.boards(), f"{os.getpid()}.json")
    files.write_atomic(path, files.dump_json({"port": port}), mode=0o600)
    try:
        yield
    finally:
        files.remove(path)


def first_answer(request: dict[str, object]) -> dict[str, Any]:
    """Waits for the user. Empty once no board can answer any more."""
    answers: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
    ports = list(_ports())
    for port in ports:
        threading.Thread(target=lambda port=port: answers.put(_ask(port, request)), daemon=True).start()
    for _ in ports:
        if answer := answers.get():
            return answer
    return {}


def _ports() -> Iterator[int]:
    for name in files.names_in(folders.boards()):
        pid, path = name.removesuffix(".json"), os.path.join(folders.boards(), name)
        if not pid.isdecimal():
            continue
        try:
            process, port = psutil.Process(int(pid)), files.read_state(path).get("port")
            if isinstance(port, int) and _is_the_users_board(process) and _listens(process, port):
                yield port
        except psutil.NoSuchProcess:
            files.remove(path)
        except (psutil.Error, OverflowError):
            continue


def _is_the_users_board(process: psutil.Process) -> bool:
    unity = shutil.which("unity", path=os.path.dirname(sys.executable))
    script, command, *_ = [*(word for word in process.cmdline()[1:] if word != "-I"), "", ""]
    if not unity or command != "board" or process.exe() != psutil.Process().exe():
        return False
    is_unity = os.path.realpath(os.path.join(process.cwd(), script)) == os.path.realpath(unity)
    return is_unity and not live.comes_from_a_session(process)


def _listens(process: psutil.Process, port: int) -> bool:
    sockets = process.net_connections("tcp4")
    return any(each.status == psutil.CONN_LISTEN and each.laddr == (LOOPBACK, port) for each in sockets)


def _ask(port: int, request: dict[str, object]) -> dict[str, Any]:
    with suppress(OSError, ValueError, http.client.HTTPException):
        connection = http.client.HTTPConnection(LOOPBACK, port)
        connection.request("POST", REQUEST_PATH, json.dumps(request), {"Origin": f"http://{LOOPBACK}:{port}"})
        response = connection.getresponse()
        if response.status == http.client.OK:
            return dict(json.load(response))
    return {}
