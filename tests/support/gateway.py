"""A receiver on loopback that enforces the documented rules of OpenClaw's `POST /hooks/agent`."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN = "hook-token-7f3a9c"
FIELDS = {
    *("message", "name", "agentId", "sessionKey", "sessionMode", "idempotencyKey", "waitForCompletion", "wakeMode"),
    *("deliver", "channel", "to", "accountId", "model", "thinking", "timeoutSeconds"),
}


@dataclass
class Post:
    key: str
    body: dict


class Gateway:
    """`posts` holds every authorised attempt, and `runs` the bodies that started an agent run."""

    def __init__(self):
        self.posts = []
        self.runs = []
        # What befalls the next posts: an HTTP status, or "lost" for a run that is admitted but never answered.
        self.troubles = []
        self._replays = {}
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.gateway = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, path, headers, raw):
        if "token=" in path:
            return 400, "Send the token in a header"
        if path != "/hooks/agent":
            return 404, "Not Found"
        if headers.get("Authorization") != f"Bearer {TOKEN}" and headers.get("x-openclaw-token") != TOKEN:
            return 401, "Unauthorized"
        if len(raw) > 256 * 1024:
            return 413, "Payload Too Large"
        post = Post(headers.get("Idempotency-Key", ""), json.loads(raw))
        with self._lock:
            self.posts.append(post)
            if error := _refusal(post):
                return 400, json.dumps({"ok": False, "error": error})
            trouble = self.troubles.pop(0) if self.troubles else None
            if isinstance(trouble, int):
                return trouble, json.dumps({"ok": False, "error": "try again"})
            if not post.key or (post.key, raw) not in self._replays:
                self.runs.append(post.body)
                self._replays[post.key, raw] = f"run-{len(self.runs)}"
            return None if trouble else (200, json.dumps({"ok": True, "runId": self._replays[post.key, raw]}))


def _refusal(post):
    body = post.body
    broken = {
        "unknown field": body.keys() - FIELDS,
        "message required": not body.get("message"),
        "unknown agent": body.get("agentId", "main") not in ("main", "reviewer"),
        "sessionKey prefix": not body.get("sessionKey", "hook:").startswith("hook:"),
        "persistent needs a sessionKey": body.get("sessionMode") == "persistent" and "sessionKey" not in body,
        "channel needs to": body.get("deliver", True) and "channel" in body and not body.get("to"),
        "key too long": len(post.key) > 256,
    }
    return next((rule for rule, found in broken.items() if found), None)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        if answer := self.server.gateway.answer(self.path, self.headers, raw):
            self.send_response(answer[0])
            self.send_header("Content-Length", str(len(answer[1])))
            self.end_headers()
            self.wfile.write(answer[1].encode())

    def log_message(self, *args):
        pass
