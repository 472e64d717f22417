"""Anthropic's Messages API."""

from typing import Annotated
from urllib.parse import quote

from pydantic import BaseModel

from crosspoll_llm.adapters import Question, Reply
from crosspoll_llm.adapters.transport import OrNone, Tokens, call, http_client
from crosspoll_llm.endpoints import Endpoint
from crosspoll_llm.failure import Failure, garbled, refusal, truncated
from crosspoll_llm.prices import Usage
from crosspoll_llm.schemas import Schema, for_anthropic

API_VERSION = "2026-10-21"


class _Usage(BaseModel):
    input_tokens: Tokens
    output_tokens: Tokens
    cache_read_input_tokens: Tokens | None = None
    cache_creation_input_tokens: Tokens | None = None

    def counted(self) -> Usage:
        read, written = self.cache_read_input_tokens or 0, self.cache_creation_input_tokens or 0
        return Usage(self.input_tokens + read + written, self.output_tokens, read, written)


class _Block(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    content: list[_Block] | None = None
    stop_reason: str | None = None
    usage: Annotated[_Usage | None, OrNone] = None
    error: object = None

    def failure(self) -> Failure | None:
        if self.error:
            return Failure("unavailable", "The provider sent an error in place of an answer.")
        match self.stop_reason:
            case "refusal":
                return refusal()
            case "max_tokens" | "model_context_window_exceeded":
                return truncated()
            case "schema_enforcement_failed":
                return Failure("unparsable", "The provider could not hold the model to the schema.")
        return garbled() if self.content is None else None


class _Model(BaseModel):
    id: str


class Messages:
    def __init__(self, endpoint: Endpoint) -> None:
        self._client = http_client(endpoint, {"anthropic-version": API_VERSION})

    def schema(self, output: type[BaseModel]) -> Schema:
        return for_anthropic(output)

    async def ask(self, question: Question) -> Reply:
        prompt = question.prompt
        body = {
            "model": question.model_id,
            **({"system": prompt.system} if prompt.system else {}),
            "messages": [{"role": "user", "content": prompt.user}],
            "max_tokens": prompt.max_output_tokens,
            "output_config": {"format": {"type": "json_schema", "schema": question.schema}},
        }
        message = await call(self._client, "/v1/messages", _Message, body)
        text = "".join(block.text for block in message.content or () if block.type == "text")
        return Reply(text, message.usage.counted() if message.usage else None, message.failure())

    async def check(self, model_id: str) -> None:
        await call(self._client, f"/v1/models/{quote(model_id, safe='')}", _Model)

    async def aclose(self) -> None:
        await self._client.aclose()
