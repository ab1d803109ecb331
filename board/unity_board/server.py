"""Serving the board to its owner's browser, and to no one else."""

from __future__ import annotations

import logging
import secrets
import socket

from flask import Flask, Response, abort, jsonify, redirect, request
from flask.typing import ResponseReturnValue
from werkzeug.serving import make_server

from unity_board.render import POLICY, Board, version_of
from unity_core.errors import UnityError

LOOPBACK = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": f"{POLICY}; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Server:
    def __init__(self, board: Board, port: int) -> None:
        # The token travels in the address. A cookie would also go to every other server on this host.
        self._token = secrets.token_urlsafe(32)
        self._ticket: str | None = secrets.token_urlsafe(32)
        self._board = board
        app = Flask(__name__, static_folder=None)
        app.before_request(self._admit)
        app.after_request(_with_headers)
        app.add_url_rule("/", view_func=board.page)
        app.add_url_rule("/parts", view_func=self._changed_parts)
        logging.getLogger("werkzeug").setLevel(logging.ERROR)  # Its request log would print the token.
        try:
            with socket.create_server((LOOPBACK, port)) as listener:
                self._server = make_server(LOOPBACK, port, app, threaded=True, fd=listener.fileno())
        except OSError as error:
            raise UnityError(f"Port {port} cannot be used: {error.strerror}", fix="Leave out --port.") from None
        self.url = f"http://{LOOPBACK}:{self._server.port}/?token={self._token}"
        # For the browser's command line, which other users can read: it works once.
        self.launch_url = f"http://{LOOPBACK}:{self._server.port}/?ticket={self._ticket}"

    def serve(self) -> None:
        self._server.serve_forever()

    def _admit(self) -> ResponseReturnValue | None:
        # Any port, so that `ssh -L` works. A page that rebinds its own name to loopback still sends that name.
        if request.headers.get("Host", "").lower().partition(":")[0] not in (LOOPBACK, "localhost"):
            abort(403, "The board answers only at 127.0.0.1 or localhost.")
        if self._ticket and _matches("ticket", self._ticket):
            self._ticket = None
            return redirect(self.url)
        if not _matches("token", self._token):
            abort(403, "Open the whole address that `unity board` printed; it ends in a token.")
        return None

    def _changed_parts(self) -> Response:
        parts = self._board.parts(request.args.get("selected", ""))
        versions = {name: version_of(html) for name, html in parts.items()}
        changed = [name for name in parts if versions[name] != request.args.get(name)]
        return jsonify({name: {"html": parts[name], "version": versions[name]} for name in changed})


def _matches(parameter: str, secret: str) -> bool:
    return secrets.compare_digest(request.args.get(parameter, "").encode(), secret.encode())


def _with_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response
