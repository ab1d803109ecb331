"""A scripted model on loopback that speaks OpenAI's Responses and Chat APIs, and Google's."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

CLOSING_WORDS = "All done."


class OtherApi(ThreadingHTTPServer):
    """Each turn of the script is a list of (tool, input), called together. A title or a summary uses up none."""

    def __init__(self, shell_tool, turns):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.shell_tool, self.turns = shell_tool, list(turns)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []  # Of the conversation.
        self.results = {}  # By the call's id.
        self._numbers = count(1)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def calls_for(self, body):
        tools = [body.get("tools"), *(item.get("tools") for item in body.get("input", ()))]
        if json.dumps(self.shell_tool) not in json.dumps(tools):
            return []
        self.requests.append(body)
        self.results = dict(_results_in(body)) | self.results
        turn = self.turns.pop(0) if self.turns else []
        return [(f"call_{next(self._numbers):03}", tool, given) for tool, given in turn]


def texts_in(value):
    if isinstance(value, dict | list):
        return "\n".join(map(texts_in, value.values() if isinstance(value, dict) else value))
    return str(value)


def _results_in(body):
    for item in [*body.get("messages", ()), *body.get("input", ())]:
        if "tool_call_id" in item:
            yield item["tool_call_id"], texts_in(item["content"])
        elif "output" in item:
            yield item["call_id"], texts_in(item["output"])
    for part in (part for content in body.get("contents", ()) for part in content["parts"]):
        if result := part.get("functionResponse"):
            yield result["id"], texts_in(result["response"])


def _as_responses(calls):
    items = [
        {"type": "custom_tool_call", "call_id": number, "name": tool, "input": given}
        if isinstance(given, str)
        else {"type": "function_call", "call_id": number, "name": tool, "arguments": json.dumps(given)}
        for number, tool, given in calls
    ] or [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": CLOSING_WORDS}]}]
    usage = {"input_tokens": 9, "output_tokens": 1, "total_tokens": 10}
    yield {"type": "response.created", "response": {"id": "reply"}}
    for index, item in enumerate(items):
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    yield {"type": "response.completed", "response": {"id": "reply", "usage": usage}}


def _as_chat(calls):
    message = {"role": "assistant", "content": None if calls else CLOSING_WORDS}
    if calls:
        message["tool_calls"] = [
            {
                "index": index,
                "id": number,
                "type": "function",
                "function": {"name": tool, "arguments": json.dumps(given)},
            }
            for index, (number, tool, given) in enumerate(calls)
        ]
    choice = {"index": 0, "delta": message, "finish_reason": "tool_calls" if calls else "stop"}
    usage = {"prompt_tokens": 9, "completion_tokens": 1, "total_tokens": 10}
    yield {
        "id": "reply",
        "object": "chat.completion.chunk",
        "created": 1,
        "model": "m",
        "choices": [choice],
        "usage": usage,
    }


def _as_google(calls):
    parts = [{"functionCall": {"id": number, "name": tool, "args": given}} for number, tool, given in calls]
    candidate = {"content": {"role": "model", "parts": parts or [{"text": CLOSING_WORDS}]}, "finishReason": "STOP"}
    yield {"candidates": [candidate], "usageMetadata": {"promptTokenCount": 9, "totalTokenCount": 10}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        form = {"/v1/responses": _as_responses, "/v1/chat/completions": _as_chat}.get(self.path, _as_google)
        events = list(map(json.dumps, form(self.server.calls_for(body))))
        is_stream = body.get("stream") or "stream" in self.path
        events += ["[DONE]"] if is_stream and form is _as_chat else []
        data = (
            "".join(f"data: {event}\n\n" for event in events)
            if is_stream
            else events[0].replace('"delta"', '"message"')
        ).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        pass
