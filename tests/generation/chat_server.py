"""A loopback chat endpoint that plays a script of faults. Its answers are invented."""

import json
import random
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ANSWER = '{"phq8":[1,2,0,1,3,0,1,0]}'
TINY = ["cohorts.grid={gender:[men,women]}", "framing=clinical", "backoff=0.001", "attempts=3"]


def completion(content=ANSWER, finish="stop", message=(), **top):
    choice = {"message": {"role": "assistant", "content": content, **dict(message)}}
    usage = {"prompt_tokens": 300, "completion_tokens": 20}
    choices = [choice | {"finish_reason": finish}]
    return {"model": "mock-1", "system_fingerprint": "fp", "choices": choices, "usage": usage} | top


def error(code, message="no", **more):
    return {"error": {"code": code, "message": message, **more}}


def served_by(host):
    offered = [{"provider": "Other", "selected": False}, {"provider": host, "selected": True}]
    return {"openrouter_metadata": {"endpoints": {"available": offered}}}


def invented(_request):
    codes = random.choices(range(4), weights=[5, 3, 1, 1], k=8)
    return Reply(completion(json.dumps({"phq8": codes})))


@dataclass
class Reply:
    body: object = field(default_factory=completion)
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    mishap: str | None = None  # hang_up, truncate or keep_alive


@dataclass
class Call:
    body: dict
    headers: dict
    time: float


class ChatServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}/v1"
        self.calls = []
        self.script = deque()  # Played first.
        self.answer = lambda request: Reply()  # Then this.
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def await_calls(self, count):
        deadline = time.monotonic() + 60
        while len(self.calls) < count:
            assert time.monotonic() < deadline
            time.sleep(0.005)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError, json.JSONDecodeError):  # The client was killed or gave up.
            super().handle()

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.lock:
            self.server.calls.append(Call(request, dict(self.headers), time.monotonic()))
            scripted = self.server.script.popleft() if self.server.script else None
        reply = scripted or self.server.answer(request)
        time.sleep(reply.delay)
        self.close_connection = reply.mishap is not None
        if reply.mishap == "hang_up":
            return
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        length = len(body) + (10_000 if reply.mishap else 0)
        for name, value in {"Content-Length": length, **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        while reply.mishap == "keep_alive":
            self.wfile.write(b"\n")
            time.sleep(0.02)
        self.wfile.write(body)

    def log_message(self, *_):
        pass
