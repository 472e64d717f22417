"""How the API answers."""

import time

from prometheus_client import Counter, Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from crosspoll_common.metrics import SECONDS

REQUESTS = Counter("crosspoll_api_requests", "By the route's pattern.", ["route", "status"])
DELAY = Histogram("crosspoll_api_seconds", "Until a response begins.", buckets=SECONDS)


class Measured:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not scope["path"].startswith("/v1/"):
            return await self._app(scope, receive, send)
        started, counted = time.monotonic(), False

        def count(status: int) -> None:
            nonlocal counted
            counted = True
            # Never the path itself, which holds ids, and which anyone can make up.
            route = getattr(scope.get("route"), "path", "unknown")
            REQUESTS.labels(route, f"{status // 100}xx").inc()
            DELAY.observe(time.monotonic() - started)

        async def send_counting(message: Message) -> None:
            if message["type"] == "http.response.start":
                count(message["status"])
            await send(message)

        try:
            await self._app(scope, receive, send_counting)
        except Exception:
            if not counted:  # The 500 is sent from further out.
                count(500)
            raise
