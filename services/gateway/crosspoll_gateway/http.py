"""How the API refuses, limits bodies and streams."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from typing import TypeVar

import asyncpg
import nats.errors
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exception_handlers import http_exception_handler
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, StreamingResponse
from starlette.exceptions import HTTPException as AnyHttpException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from crosspoll_client.models import MAX_UPLOAD_BYTES
from crosspoll_common.errors import Problem
from crosspoll_common.reader import Reader
from crosspoll_common.resources import Resources
from crosspoll_events.settings_text import BadSetting
from crosspoll_events.subjects import NAME_PATTERN

T = TypeVar("T")

MAX_BODY_BYTES = 64 * 1024
LARGER_BODIES = {
    "/v1/uploads": MAX_UPLOAD_BYTES,
    "/v1/knowledge/files": MAX_UPLOAD_BYTES,
    "/v1/observations": 2**20,
    "/v1/history": 2**20,
    "/v1/intel/hooks": 2**20,
}
_MISTAKES = (Problem, BadSetting)
_OUTAGES = (
    OSError,
    nats.errors.Error,
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,  # From a pooled connection that the server has just ended.
)


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        most = LARGER_BODIES.get(scope["path"], MAX_BODY_BYTES)
        declared, received = int(dict(scope["headers"]).get(b"content-length", 0)), 0

        async def receive_within_limit() -> Message:
            nonlocal received
            if declared <= most:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= most:
                    return message
            size = f"{most // 2**20} MB" if most >= 2**20 else f"{most // 1024} KB"
            raise HTTPException(413, f"The body is over the limit of {size}.")

        await self._app(scope, receive_within_limit, send)


def explain_errors(app: FastAPI) -> None:
    async def respond(_: Request, error: Exception) -> JSONResponse:
        status, detail = _refusal(error)
        return JSONResponse({"detail": detail}, status)

    for kind in (RequestValidationError, *_MISTAKES, *_OUTAGES):
        app.add_exception_handler(kind, respond)
    app.add_exception_handler(400, _bad_request)


class JsonLines(StreamingResponse):
    """One JSON value a line. A failure half-way ends it with a line of `status` and `detail`."""

    media_type = "application/x-ndjson"

    def __init__(self, content: AsyncGenerator[bytes, None], status_code: int = 200) -> None:
        super().__init__(self._guarded(content), status_code, {"X-Accel-Buffering": "no"})

    @staticmethod
    async def _guarded(lines: AsyncGenerator[bytes, None]) -> AsyncIterator[bytes]:
        try:
            async with aclosing(lines):
                async for line in lines:
                    yield line + b"\n"
        except (*_MISTAKES, *_OUTAGES) as error:
            status, detail = _refusal(error)
            yield json.dumps({"status": status, "detail": detail}).encode() + b"\n"


def own_address(request: Request) -> str:
    resources: Resources = request.app.state.resources
    return (resources.config.public_url or str(request.base_url)).rstrip("/")


async def take_unless_closing(reader: Reader[T], resources: Resources) -> list[T]:
    taking = asyncio.create_task(reader.take())
    closing = asyncio.create_task(resources.closing.wait())
    try:
        await asyncio.wait((taking, closing), return_when=asyncio.FIRST_COMPLETED)
        if not taking.done():
            raise ConnectionError
        return taking.result()
    finally:
        taking.cancel()
        closing.cancel()


async def _bad_request(request: Request, error: Exception) -> Response:
    """FastAPI says only that it could not parse the body."""
    assert isinstance(error, AnyHttpException)
    if isinstance(error.__cause__, RecursionError):
        error.detail = "The body is nested too deeply."
    return await http_exception_handler(request, error)


def _refusal(error: Exception) -> tuple[int, str]:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"][1:]))
        where = f"{field}: " if field else ""
        if first.get("ctx", {}).get("pattern") == NAME_PATTERN:
            return 422, f"{where}use up to 40 lower-case letters, digits, - and _."
        if first["type"] == "json_invalid":
            return 422, "The body is not valid JSON."
        return 422, _encodable(f"{where}{first['msg'].removeprefix('Value error, ')}.")
    if isinstance(error, _MISTAKES):
        return 422, _encodable(str(error))
    return 503, f"A server behind the gateway is not ready ({type(error).__name__}). Try again."


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
