"""One person's twin, behind OpenAI's Chat Completions API."""

import asyncio
import hmac
import json
import time
from dataclasses import dataclass
from threading import Event
from typing import Annotated, Any, Literal
from uuid import uuid4

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, ValidationError
from starlette.exceptions import HTTPException as Refusal

from crosspoll_common.errors import Problem
from crosspoll_dpo_exporter.twin.speaking import Answer, Question, Speaker

ALIAS = "twin"
MAX_BODY_BYTES = 256 * 1024
MOST_TOKENS = 4_096
USUAL_TOKENS = 600
MOST_WAITING = 4

Tokens = Annotated[int, Field(ge=1)]


@dataclass
class Offer:
    """What is being served. It changes when a twin is promoted or rolled back."""

    model_id: str
    speaker: Speaker


class _Part(BaseModel):
    text: str


class _Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant"]
    content: str | list[_Part]

    def plain(self) -> dict[str, str]:
        content = self.content
        return {
            "role": "system" if self.role == "developer" else self.role,
            "content": content if isinstance(content, str) else "".join(p.text for p in content),
        }


class _Schema(BaseModel):
    value: dict[str, Any] = Field(alias="schema")


class _Format(BaseModel):
    type: Literal["text", "json_object", "json_schema"] = "text"
    json_schema: _Schema | None = None


class _Chat(BaseModel):
    model: str
    messages: list[_Message] = Field(min_length=1)
    max_tokens: Tokens | None = None
    max_completion_tokens: Tokens | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    response_format: _Format | None = None
    stream: bool | None = None

    def question(self) -> Question:
        form = self.response_format or _Format()
        schema = form.json_schema.value if form.json_schema else {"type": "object"}
        return Question(
            [message.plain() for message in self.messages],
            min(self.max_completion_tokens or self.max_tokens or USUAL_TOKENS, MOST_TOKENS),
            None if form.type == "text" else schema,
            self.temperature or 0,
        )


def endpoint(offer: Offer, token: str) -> FastAPI:
    turn, places = asyncio.Lock(), asyncio.Semaphore(MOST_WAITING)

    def check_token(request: Request) -> None:
        given = request.headers.get("Authorization", "")
        if not hmac.compare_digest(given.encode(), f"Bearer {token}".encode()):
            raise HTTPException(401, "Send `Authorization: Bearer TOKEN`, with this twin's token.")

    app = FastAPI(dependencies=[Depends(check_token)], openapi_url=None)
    app.add_exception_handler(Refusal, _as_openai_error)
    app.add_exception_handler(Problem, _as_openai_error)

    @app.get("/v1/models")
    async def models() -> dict[str, Any]:
        about = {"object": "model", "created": 0, "owned_by": "crosspoll"}
        return {"object": "list", "data": [{"id": n, **about} for n in (offer.model_id, ALIAS)]}

    @app.post("/v1/chat/completions")
    async def complete(request: Request) -> Response:
        chat, model_id, speaker = await _read(request), offer.model_id, offer.speaker
        if chat.model not in (model_id, ALIAS):
            raise HTTPException(404, f"This server offers only {model_id}, also called {ALIAS}.")
        if places.locked():
            raise HTTPException(429, "The twin answers one request at a time. Try again shortly.")
        async with places, turn:
            answer = await _while_wanted(speaker, chat.question(), request)
        return _completion(model_id, answer, streamed=bool(chat.stream))

    return app


async def _read(request: Request) -> _Chat:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise HTTPException(413, f"The body is over the limit of {MAX_BODY_BYTES // 1024} KB.")
    try:
        return _Chat.model_validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        raise Problem(f"{'.'.join(map(str, first['loc'])) or 'body'}: {first['msg']}.") from None


async def _while_wanted(speaker: Speaker, question: Question, request: Request) -> Answer:
    abandoned = Event()
    hung_up = asyncio.ensure_future(request.receive())
    hung_up.add_done_callback(lambda _: abandoned.set())
    try:
        return await asyncio.to_thread(speaker.answer, question, abandoned.is_set)
    finally:
        hung_up.cancel()


def _completion(model_id: str, answer: Answer, *, streamed: bool) -> Response:
    choice = {
        "index": 0,
        "delta" if streamed else "message": {"role": "assistant", "content": answer.text},
        "finish_reason": "stop" if answer.finished else "length",
    }
    completion = {
        "id": f"chatcmpl-{uuid4().hex}",
        "object": "chat.completion.chunk" if streamed else "chat.completion",
        "created": int(time.time()),
        "model": model_id,
        "choices": [choice],
        "usage": {
            "prompt_tokens": answer.prompt_tokens,
            "completion_tokens": answer.answer_tokens,
            "total_tokens": answer.prompt_tokens + answer.answer_tokens,
        },
    }
    if streamed:
        events = f"data: {json.dumps(completion)}\n\ndata: [DONE]\n\n"
        return Response(events, media_type="text/event-stream")
    return JSONResponse(completion)


def _as_openai_error(_: Request, error: Exception) -> Response:
    status, message = (
        (error.status_code, error.detail) if isinstance(error, Refusal) else (400, error)
    )
    return JSONResponse({"error": {"message": str(message), "code": status}}, status)
