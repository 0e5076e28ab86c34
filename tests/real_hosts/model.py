"""A scripted model behind an HTTP server on loopback. Its dialects are in `dialects.py`."""

import json
import socket
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    """Text, or a call to a tool. `context` is the prompt size to report: a large one sets off compaction."""

    text: str = ""
    tool: str = ""
    arguments: object = field(default_factory=dict)
    context: int = 1000
    delay: float = 0


@dataclass
class Request:
    kind: str  # "turn", "summary", "judge", or "aside" for titles and the like
    body: dict

    @property
    def text(self):
        """Every string in it, whatever its role."""
        return "\n".join(_strings(self.body))


class ScriptedModel:
    """Plays its script to the agent's turns. A summary holds nothing but its number."""

    def __init__(self, dialect, listener=None):
        self.dialect = dialect
        self.script = deque()
        self.requests = []
        self.summaries = 0
        self.lists = lambda request: ""  # what ends a summary, or answers as a judge
        self._lock = threading.Lock()
        listener = listener or socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self._server = ThreadingHTTPServer(listener.getsockname(), _Handler, bind_and_activate=False)
        self._server.socket.close()
        self._server.socket, self._server.model = listener, self

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def play(self, *replies):
        self.script.extend(replies)

    @property
    def turns(self):
        return [request for request in self.requests if request.kind == "turn"]

    def first_request_after(self, compaction):
        """Some hosts go on working while they summarise, so it is the first that holds the summary."""
        found = [request for request in self.turns if summary(compaction) in request.text]
        assert found, f"no request after compaction {compaction}: {[request.kind for request in self.requests]}"
        return found[0]

    def answer(self, path, headers, body):
        kind = self.dialect.kind(path, headers, body)
        request = Request(kind, body)
        if "<earlier_lists>" in request.text:
            request.kind = kind = "judge"
        with self._lock:
            last = next((one.kind for one in reversed(self.requests) if one.kind in ("turn", "summary")), "")
            self.summaries += kind == "summary" and last != "summary"  # one compaction may take two requests
            self.requests.append(request)
            number = len(self.requests)
            if kind == "summary":
                reply = Reply(f"<summary>{summary(self.summaries)}{self.lists(request)}</summary>")
            elif kind == "judge":
                reply = Reply(self.lists(request))
            else:
                reply = self.script.popleft() if kind == "turn" and self.script else Reply("ok")
        time.sleep(reply.delay)
        return self.dialect.encode(reply, number, path, body)


def summary(number):
    return f"Some work happened, part {number}."


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = self.server.model.answer(self.path, self.headers, body)
        is_stream = isinstance(answer, str)
        content = (answer if is_stream else json.dumps(answer)).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def do_GET(self):
        self.send_error(404)

    def log_message(self, *_):
        pass


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
