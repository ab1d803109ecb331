"""A scripted Messages API on loopback, which logs what the model was sent."""

import json
import threading
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {"input_tokens": 12, "cache_creation_input_tokens": 1200, "cache_read_input_tokens": 8000, "output_tokens": 40}


@dataclass
class Answer:
    blocks: list
    usage: dict = field(default_factory=lambda: dict(USAGE))
    status: int = 200


def say(text, **usage):
    return Answer([{"type": "text", "text": text}], USAGE | usage)


def call(tool, /, **tool_input):
    return Answer([{"type": "tool_use", "name": tool, "input": tool_input}])


def fail(status):
    return Answer([], status=status)


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)
    elif isinstance(value, dict):
        yield from _strings(value.get("text", value.get("content")))


@dataclass
class Request:
    body: dict

    @property
    def text(self):
        """Everything that the model reads, but for the tool definitions."""
        return "\n".join(_strings([self.body.get("system"), self.body["messages"]]))

    @property
    def latest(self):
        """What was added since the model last spoke."""
        messages = self.body["messages"]
        spoke = max((index for index, message in enumerate(messages) if message["role"] == "assistant"), default=-1)
        return "\n".join(_strings(messages[spoke + 1 :]))

    @property
    def tool_results(self):
        """(text, is_error) for each tool call so far."""
        return [
            ("\n".join(_strings(block)), bool(block.get("is_error")))
            for message in self.body["messages"]
            if isinstance(message["content"], list)
            for block in message["content"]
            if block["type"] == "tool_result"
        ]


class ScriptedApi:
    """Gives the queued answers in order, then `fallback`. An answer may be a function of the Request.

    Only requests that offer tools use the script and land in `requests`; titles and the like get a fixed reply.
    """

    def __init__(self):
        self.requests = []
        self.served = []
        self.queue = []
        self.fallback = say("done")
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.api = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def script(self, *answers):
        self.queue.extend(answers)

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request):
        if not request.body.get("tools"):
            return say("ok")
        with self._lock:
            self.requests.append(request)
            answer = self.queue.pop(0) if self.queue else self.fallback
        answer = answer(request) if callable(answer) else answer
        self.served.append(answer)
        return answer


def _events(answer, model):
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": model, "content": []}
    yield {"type": "message_start", "message": message | {"usage": answer.usage | {"output_tokens": 1}}}
    for index, block in enumerate(answer.blocks):
        if block["type"] == "text":
            start, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            start = block | {"id": f"toolu_{uuid.uuid4().hex[:24]}", "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = "tool_use" if any(block["type"] == "tool_use" for block in answer.blocks) else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": answer.usage}
    yield {"type": "message_stop"}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        if path == "/v1/messages/count_tokens":
            return self._send(200, "application/json", json.dumps({"input_tokens": len(raw) // 4}))
        if path != "/v1/messages":
            return self._send(404, "application/json", "{}")
        request = Request(json.loads(raw))
        answer = self.server.api.answer(request)
        if answer.status != 200:
            error = {"type": "error", "error": {"type": "api_error", "message": f"scripted {answer.status}"}}
            return self._send(answer.status, "application/json", json.dumps(error))
        events = _events(answer, request.body["model"])
        self._send(200, "text/event-stream", "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events))

    def _send(self, status, content_type, text):
        try:
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(text.encode())))
            self.send_header("request-id", f"req_{uuid.uuid4().hex}")
            self.end_headers()
            self.wfile.write(text.encode())
        except ConnectionError:
            pass  # Some tests stop the client in mid-request.

    def log_message(self, *args):
        pass
