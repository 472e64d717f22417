"""Where other providers' Chat Completions differ from OpenAI's."""

import json
from dataclasses import replace

from pydantic import BaseModel

from crosspoll_llm.adapters import Question, Reply
from crosspoll_llm.adapters.chat import Chat
from crosspoll_llm.adapters.transport import call
from crosspoll_llm.endpoints import Endpoint
from crosspoll_llm.failure import Failure


class _Key(BaseModel):
    """Only that it was accepted matters."""


class OpenRouter(Chat):
    states_cost = True

    async def ask(self, question: Question) -> Reply:
        # One model has many hosts. Some ignore schemas, and some charge more than was reserved.
        rates = question.reserved_at
        routing = {
            "require_parameters": True,
            "max_price": {"prompt": float(rates.input), "completion": float(rates.output)},
        }
        return await self._send(
            question, max_tokens=question.prompt.max_output_tokens, provider=routing
        )

    async def check(self, model_id: str) -> None:
        # The list of models is public, so it says nothing about the key.
        await call(self._client, "/key", _Key)
        await super().check(model_id.removesuffix(":nitro").removesuffix(":floor"))


class Ollama(Chat):
    def __init__(self, endpoint: Endpoint, context: int) -> None:
        super().__init__(endpoint)
        self._context = context

    async def ask(self, question: Question) -> Reply:
        reply = await self._send(
            # Ollama's cloud ignores `response_format`.
            _with_schema_in_prompt(question) if question.hosted else question,
            max_tokens=question.prompt.max_output_tokens,
            reasoning_effort="none",  # Thinking would use up the answer's tokens.
        )
        # Ollama silently drops the start of what overflows, and that is where the rules are.
        used = reply.usage
        if used and 0 <= self._context - used.input_tokens < used.output_tokens:
            detail = (
                f"The prompt and answer overflowed Ollama's context of {self._context} tokens. "
                "Raise OLLAMA_CONTEXT_LENGTH there, and CROSSPOLL_OLLAMA_CONTEXT here."
            )
            return replace(reply, failure=Failure("truncated", detail))
        return reply

    async def check(self, model_id: str) -> None:
        offered = {name.lower() for name in await self._offered()}
        if not offered & {model_id.lower(), f"{model_id.lower()}:latest"}:
            raise Failure("rejected", f"Ollama lacks this model. Run `ollama pull {model_id}`.")


class Compatible(Chat):
    """A server of unknown abilities, which is asked for less until it takes the request."""

    _FORMATS: tuple[dict[str, object], ...] = (
        {},
        {"response_format": {"type": "json_object"}},
        {"response_format": None},
    )

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self._format_taken: dict[str, int] = {}

    async def ask(self, question: Question) -> Reply:
        question = _with_schema_in_prompt(question)
        limit = question.prompt.max_output_tokens
        step = self._format_taken.get(question.model_id, 0)
        while True:
            try:
                reply = await self._send(question, max_tokens=limit, **self._FORMATS[step])
            except Failure as failure:
                # These are never billed, so the one reservation covers the next request too.
                unsupported = failure.outcome != "no_credit" and failure.status in (400, 422, 501)
                step += 1
                if not unsupported or step == len(self._FORMATS):
                    raise
            else:
                self._format_taken[question.model_id] = step
                return reply


def _with_schema_in_prompt(question: Question) -> Question:
    system = (
        f"{question.prompt.system}\n\nAnswer with one JSON object that fits this schema:\n"
        + json.dumps(question.schema, separators=(",", ":"))
    )
    return replace(question, prompt=replace(question.prompt, system=system))
