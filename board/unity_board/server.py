"""Serving the board to its owner's browser, and to no one else."""

import contextlib
import dataclasses
import json
import logging
import socket
import sys
import threading
import time
from typing import Any

import psutil
from flask import Flask, Response, abort, jsonify, request, send_from_directory
from flask_sock import Sock
from werkzeug.exceptions import HTTPException
from werkzeug.serving import make_server

from unity_board import access, actions, callers, render, terminal, xterm
from unity_board.access import Access
from unity_board.actions.fields import named_dispatch
from unity_board.board import Board
from unity_board.jobs import Job
from unity_board.requests import Request
from unity_core import boards
from unity_core.boards import LOOPBACK
from unity_core.claude import live
from unity_core.errors import UnityError
from unity_dispatch import api

MAX_REQUEST_BYTES = 4 << 20
HIDDEN_TAB_PAUSE_SECONDS = 1.5
FIRST_FRAME_SECONDS = 10
# A browser keeps six connections to a host, so slow actions must not hold one each.
JOB_WAIT_SECONDS = 0.5
# While another thread computes, each read and write of a keystroke waits this long. The default is five times more.
SWITCH_SECONDS = 0.001
# These hold nothing of the project. Every other one needs the token.
PUBLIC = ("_page", "_enter", "_terminal_page", "_xterm_file", "_take_request")
HEADERS = {
    "Content-Security-Policy": f"{render.CLOSED}; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Server:
    def __init__(self, board: Board, port: int) -> None:
        self._board = board
        self.can_answer = board.can_act and not live.comes_from_a_session(psutil.Process())
        self._access = Access(read_only=not board.can_act)
        logging.getLogger("werkzeug").setLevel(logging.ERROR)  # Its request log would print the tickets.
        try:
            with socket.create_server((LOOPBACK, port)) as listener:
                listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or an echo waits 40 ms for company.
                self._server = make_server(LOOPBACK, port, self._app(), threaded=True, fd=listener.fileno())
        except OSError as error:
            raise UnityError(f"Port {port} cannot be used: {error.strerror}", fix="Leave out --port.") from None

    def new_address(self, *, for_command_line: bool = False) -> str:
        ticket = self._access.new_ticket(for_command_line=for_command_line)
        return f"http://{LOOPBACK}:{self._server.port}/?ticket={ticket}"

    def serve(self) -> None:
        """Until Ctrl-C."""
        sys.setswitchinterval(SWITCH_SECONDS)
        threading.Thread(target=self._board.warm_up, daemon=True).start()  # While the browser starts.
        with boards.listed(self._server.port) if self.can_answer else contextlib.nullcontext():
            self._server.serve_forever()

    def _app(self) -> Flask:
        app = Flask(__name__, static_folder=None)
        app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
        app.config["SOCK_SERVER_OPTIONS"] = {"subprotocols": ["unity"], "max_message_size": MAX_REQUEST_BYTES}
        app.before_request(self._admit)
        app.after_request(_with_headers)
        app.register_error_handler(HTTPException, _refusal)
        app.get("/")(self._page)
        app.post("/enter")(self._enter)
        app.get("/parts")(self._changed_parts)
        app.post("/actions/<name>")(self._act)
        app.get("/jobs/<job_id>")(self._job)
        app.post("/jobs/<job_id>/dismiss")(self._dismiss)
        app.post("/previews/<name>")(self._preview)
        app.post(boards.REQUEST_PATH)(self._take_request)
        app.get("/terminal")(self._terminal_page)
        app.get("/xterm/<name>")(self._xterm_file)
        Sock(app).route("/socket")(self._socket)
        return app

    def _admit(self) -> None:
        access.require_own_host(request)
        if request.method not in ("GET", "HEAD") or request.path == "/socket" or "Origin" in request.headers:
            access.require_own_origin(request)
        if request.endpoint not in PUBLIC:
            self._access.require_token(request)
        if not self._board.can_act and request.endpoint not in ("_page", "_enter", "_changed_parts"):
            abort(403, "This board was started with --read-only.")

    def _page(self) -> Response:
        return _served(render.live_page(can_act=self._board.can_act), framed_by="'none'")

    def _terminal_page(self) -> Response:
        return _served(render.terminal_page(), framed_by="'self'")

    def _xterm_file(self, name: str) -> Response:
        return send_from_directory(xterm.folder(), name, mimetype=xterm.media_type(name))

    def _enter(self) -> Response:
        return jsonify(token=self._access.token_for(_fields().get("ticket", ""), request))

    def _changed_parts(self) -> Response:
        self._board.requests.note_page(in_front=bool(request.args.get("front")))
        if request.args.get("hidden"):
            time.sleep(HIDDEN_TAB_PAUSE_SECONDS)
            parts = self._board.session_list()
        else:
            parts = self._board.parts(request.args.get("selected", ""), request.args.get("tab", ""))
        changed = {name: part for name, part in parts.items() if part.version != request.args.get(name)}
        return jsonify({name: {"html": part.html, "version": part.version} for name, part in changed.items()})

    def _act(self, name: str) -> Response:
        if name not in actions.ACTIONS:
            abort(404, "There is no such action.")
        if name in actions.ANSWERS:
            self._access.require_browser(request)
        job = actions.start(self._board, name, _fields())
        job.finished.wait(JOB_WAIT_SECONDS)
        return _progress(job)

    def _job(self, job_id: str) -> Response:
        if not (job := self._board.jobs.find(job_id)):
            abort(404, "The board no longer knows of that action. Check whether it was done.")
        return _progress(job)

    def _dismiss(self, job_id: str) -> Response:
        self._board.jobs.dismiss(job_id)
        return jsonify(ok=True)

    def _preview(self, name: str) -> Response:
        if name not in actions.PREVIEWS:
            abort(404, "There is no such preview.")
        try:
            return jsonify(ok=True, shown=actions.preview(self._board, name, _fields()))
        except (UnityError, OSError) as error:
            return jsonify(ok=False, text=str(error))

    def _take_request(self) -> Response:
        """From a session's hook, which has no token. It can ask only in its own session's name, and learns nothing."""
        hook = callers.process_of(request)
        session = live.session_above(hook) if hook else None
        if not hook or not session or session.headless or not self._board.shows(session):
            abort(403, "This board does not answer that session.")
        match _body():
            case {"tool": str(tool), "input": dict(given), "cwd": str(cwd), "subagent": str(agent), **rest}:
                asked = Request(session, hook, tool, given, cwd, agent, str(rest.get("subagent_kind", "")))
                return jsonify(self._board.requests.wait_for_answer(asked))
            case _:
                abort(400, "That is not a request for permission.")

    def _socket(self, page: terminal.Socket) -> None:
        try:
            size = terminal.Size.of(page.receive(FIRST_FRAME_SECONDS))
            session = request.args.get("session", "")
            command = api.terminal_command(*named_dispatch(self._board, session))
            self._board.terminals.attach(session, page, command, size)
            page.send("The terminal has closed.")
        except (UnityError, OSError) as error:
            page.send(str(error))
        # The page closes the socket. If this side did, Werkzeug would follow with a response that it cannot read.
        while page.receive(FIRST_FRAME_SECONDS) is not None:
            pass


def _progress(job: Job) -> Response:
    if not job.finished.is_set():
        return jsonify(id=job.id, running=True)
    return jsonify(id=job.id, stays=job.outcome.stays, **dataclasses.asdict(job.outcome))


def _body() -> Any:
    try:
        return json.loads(request.get_data())
    except (ValueError, RecursionError):
        return None


def _fields() -> dict[str, str]:
    fields = _body()
    if not isinstance(fields, dict) or not all(isinstance(value, str) for value in fields.values()):
        abort(400, "The request must be a JSON object of texts.")
    return fields


def _served(page: render.Page, framed_by: str) -> Response:
    return Response(page.html, headers={"Content-Security-Policy": f"{page.policy}; frame-ancestors {framed_by}"})


def _refusal(error: HTTPException) -> tuple[Response, int]:
    return jsonify(ok=False, text=error.description), error.code or 500


def _with_headers(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    return response
