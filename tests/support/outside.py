"""The base of every stand-in for an outside service: a real HTTP server on loopback."""

import json
import socket
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes
    connection: socket.socket | None = None

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode()))


@dataclass
class Reply:
    body: object = b""
    """An iterator's bytes are sent as they come. Anything else but bytes is sent as JSON."""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Outside:
    """Override `answer`. Replies put in `scripted` are given first, in order."""

    def __init__(self):
        self.requests, self.scripted = [], []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler_for(self))
        self._server.handle_error = lambda *_: None  # A client that timed out has gone.
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def answer(self, request):
        return Reply(status=404)

    def __enter__(self):
        self._closing = False
        self._serving = threading.Thread(target=self._serve, daemon=True)
        self._serving.start()
        return self

    def __exit__(self, *_):
        if not self._closing:
            self._closing = True
            socket.create_connection(self._server.server_address).close()  # That wakes it.
            self._serving.join()
            self._server.server_close()

    def _serve(self):
        """Unlike `serve_forever`, it does not poll."""
        while not self._closing:
            self._server.handle_request()


def _handler_for(outside):
    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            url = urlsplit(self.path)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            query = dict(parse_qsl(url.query))
            request = Request(self.command, url.path, query, self.headers, body, self.connection)
            outside.requests.append(request)
            reply = outside.scripted.pop(0) if outside.scripted else outside.answer(request)
            if isinstance(reply.body, Iterator):
                self.send_response(reply.status)
                self.end_headers()
                self.wfile.writelines(reply.body)
                return
            raw = isinstance(reply.body, bytes)
            content = reply.body if raw else json.dumps(reply.body).encode()
            self.send_response(reply.status)
            headers = ({} if raw else {"Content-Type": "application/json"}) | reply.headers
            for name, value in (headers | {"Content-Length": len(content)}).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = do_PROPFIND = do_REPORT = respond  # noqa: N815

        def log_message(self, *_):
            pass

    return Handler
