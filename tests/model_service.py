"""A stand-in for paid model services, on loopback. It speaks each wire format as its API reference gives it."""

import http.server
import json
import re
import threading
import time
from dataclasses import dataclass, field


@dataclass
class Call:
    """A native tool call. Arguments given as a string are sent as they stand, where the format allows."""

    name: str
    arguments: object = field(default_factory=dict)


@dataclass
class Raw:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


DROP = object()


@dataclass
class Seen:
    path: str
    headers: dict
    body: dict
    at: float

    @property
    def prompt(self):
        def strings(value):
            values = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
            return [value] if values is None else [text for inner in values for text in strings(inner)]

        parts = ("system", "systemInstruction", "instructions", "messages", "input", "contents")
        return "\n".join(map(str, strings([self.body[part] for part in parts if part in self.body])))

    @property
    def actor(self):
        return re.search(r"You are (\w+), a character", self.prompt)[1]


def _chat(call, text, model):
    calls = call and [{"id": "c1", "type": "function", "function": {"name": call.name, "arguments": _string(call)}}]
    choice = {"index": 0, "finish_reason": "tool_calls" if call else "stop"}
    choice["message"] = {"role": "assistant", "content": text, **({"tool_calls": calls} if call else {})}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return {"id": "1", "object": "chat.completion", "created": 1, "model": model, "choices": [choice], "usage": usage}


def _responses(call, text, model):
    if call:
        item = {"type": "function_call", "call_id": "c1", "name": call.name, "arguments": _string(call)}
    else:
        item = {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": text, "annotations": []}],
        }
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    usage |= {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
    head = {"id": "resp_1", "object": "response", "created_at": 1, "status": "completed", "model": model}
    return head | {"output": [item | {"id": "i1", "status": "completed"}], "usage": usage}


def _anthropic(call, text, model):
    block = (
        {"type": "tool_use", "id": "c1", "name": call.name, "input": call.arguments}
        if call
        else {"type": "text", "text": text}
    )
    head = {"id": "msg_1", "type": "message", "role": "assistant", "model": model, "content": [block]}
    return head | {
        "stop_reason": "tool_use" if call else "end_turn",
        "usage": {"input_tokens": 100, "output_tokens": 10},
    }


def _google(call, text, model):
    part = {"functionCall": {"name": call.name, "args": call.arguments}} if call else {"text": text}
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": model}


def _string(call):
    return call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments)


_FORMATS = {
    "/chat/completions": _chat,
    "/responses": _responses,
    "/v1/messages": _anthropic,
    ":generateContent": _google,
}


class ModelService(http.server.ThreadingHTTPServer):
    """`answer(seen)` gives text, None, a `Call`, a `Raw` response, or `DROP`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.answer = lambda seen: Call("finish")
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        pass  # a client that gave up waiting

    def in_turn(self, then=None, **answers):
        """Give each actor its own answers in order, and after them `then`, or finish."""
        queues = {name: iter(given) for name, given in answers.items()}
        self.answer = lambda seen: next(queues.get(seen.actor, iter(())), then or Call("finish"))

    def prompts(self, actor):
        return [seen.prompt for seen in self.requests if seen.actor == actor]

    def model(self, **more):
        """The value of an actor's `model` key."""
        return json.dumps({"name": "openai:stand-in", "base_url": self.url, **more})


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        path = self.path.partition("?")[0]
        seen = Seen(path, {name.lower(): value for name, value in self.headers.items()}, body, time.monotonic())
        self.server.requests.append(seen)
        answer = self.server.answer(seen)
        if answer is DROP:
            return
        if not isinstance(answer, Raw):
            [form] = [form for ending, form in _FORMATS.items() if path.endswith(ending)]
            answer = Raw(200, form(*((answer, None) if isinstance(answer, Call) else (None, answer)), "served-1"))
        data = answer.body.encode() if isinstance(answer.body, str) else json.dumps(answer.body).encode()
        self.send_response(answer.status)
        for name, value in {"content-type": "application/json", "content-length": len(data), **answer.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
