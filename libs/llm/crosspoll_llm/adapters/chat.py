"""OpenAI's Chat Completions API, which the other providers speak in dialects."""

from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, Field

from crosspoll_llm.adapters import Question, Reply
from crosspoll_llm.adapters.transport import OrNone, Tokens, call, http_client
from crosspoll_llm.endpoints import Endpoint
from crosspoll_llm.failure import Failure, from_status, garbled, refusal, truncated
from crosspoll_llm.prices import Usage
from crosspoll_llm.schemas import Schema, for_openai


class _Cached(BaseModel):
    cached_tokens: Tokens | None = None
    cache_write_tokens: Tokens | None = None


class _Usage(BaseModel):
    prompt_tokens: Tokens
    completion_tokens: Tokens
    prompt_tokens_details: _Cached | None = None
    cost: Annotated[Annotated[Decimal, Field(ge=0, le=10_000)] | None, OrNone] = None

    def counted(self, states_cost: bool) -> Usage:
        cached = self.prompt_tokens_details or _Cached()
        written = min(cached.cache_write_tokens or 0, self.prompt_tokens)
        read = min(cached.cached_tokens or 0, self.prompt_tokens - written)
        usd = self.cost if states_cost else None
        return Usage(self.prompt_tokens, self.completion_tokens, read, written, usd)


class _Part(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None

    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text for part in self.content if part.type == "text")
        return self.content or ""


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None
    error: object = None


class _Completion(BaseModel):
    choices: list[_Choice] | None = None
    usage: Annotated[_Usage | None, OrNone] = None
    error: object = None

    def failure(self) -> Failure | None:
        if not self.choices:
            return _sent_as_success(self.error) if self.error else garbled()
        choice = self.choices[0]
        if self.error or choice.error or choice.finish_reason == "error":
            return _sent_as_success(self.error or choice.error)
        if choice.message.refusal or choice.finish_reason == "content_filter":
            return refusal()
        return truncated() if choice.finish_reason == "length" else None


def _sent_as_success(error: object) -> Failure:
    match error:
        case {"code": int(status)} if 400 <= status < 600:
            return from_status(status)
    return Failure("unavailable", "The provider sent an error in place of an answer.")


class _Model(BaseModel):
    id: str


class _Models(BaseModel):
    data: list[_Model] | None
    """An Ollama that has pulled nothing says null."""


class Chat:
    states_cost = False

    def __init__(self, endpoint: Endpoint) -> None:
        self._client = http_client(endpoint)

    def schema(self, output: type[BaseModel]) -> Schema:
        return for_openai(output)

    async def ask(self, question: Question) -> Reply:
        return await self._send(question, max_completion_tokens=question.prompt.max_output_tokens)

    async def check(self, model_id: str) -> None:
        if model_id not in await self._offered():
            raise Failure("rejected", "The provider does not list this model.")

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _send(self, question: Question, **options: object) -> Reply:
        """An option that is None takes its field out of the request."""
        strict = {"name": "answer", "schema": question.schema, "strict": True}
        fields = {
            "model": question.model_id,
            "messages": [
                {"role": "system", "content": question.prompt.system},
                {"role": "user", "content": question.prompt.user},
            ],
            "response_format": {"type": "json_schema", "json_schema": strict},
            **options,
        }
        body = {name: value for name, value in fields.items() if value is not None}
        completion = await call(self._client, "/chat/completions", _Completion, body)
        text = completion.choices[0].message.text() if completion.choices else ""
        usage = completion.usage.counted(self.states_cost) if completion.usage else None
        return Reply(text, usage, completion.failure())

    async def _offered(self) -> set[str]:
        models = await call(self._client, "/models", _Models)
        return {model.id for model in models.data or ()}
