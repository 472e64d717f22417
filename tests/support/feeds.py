"""A calendar feed on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Feed:
    """Serves `body` with `status` at `url`, whose path stands for the secret in a real one."""

    def __init__(self, body):
        self.body, self.status, self.requests = body, 200, 0
        feed = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                feed.requests += 1
                status, body = feed.status, feed.body
                self.send_response(status)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/private-s3cr3t/basic.ics"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
