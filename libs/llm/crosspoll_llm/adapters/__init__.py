"""One adapter for each wire format. None is imported until it is needed."""

from dataclasses import dataclass
from typing import Protocol

from pydantic import BaseModel

from crosspoll_llm.contract import Prompt
from crosspoll_llm.endpoints import Endpoint
from crosspoll_llm.failure import Failure
from crosspoll_llm.prices import Rates, Usage
from crosspoll_llm.schemas import Schema
from crosspoll_llm.settings import ProviderSettings


@dataclass(frozen=True, repr=False)
class Question:
    model_id: str
    prompt: Prompt
    schema: Schema
    hosted: bool
    reserved_at: Rates


@dataclass(frozen=True, repr=False)
class Reply:
    text: str
    usage: Usage | None
    failure: Failure | None = None
    """A refused or truncated answer is of no use, but it is still billed."""


class Adapter(Protocol):
    def schema(self, output: type[BaseModel]) -> Schema:
        """In the dialect that the provider takes."""

    async def ask(self, question: Question) -> Reply: ...

    async def check(self, model_id: str) -> None:
        """Raise `Failure` unless the key is accepted and the model is offered. It is free."""

    async def aclose(self) -> None: ...


def load(endpoint: Endpoint, settings: ProviderSettings) -> Adapter:
    """Reads modules and certificates from disk, so call it in a thread."""
    if endpoint.provider == "anthropic":
        from crosspoll_llm.adapters.messages import Messages

        return Messages(endpoint)

    from crosspoll_llm.adapters import chat, dialects

    match endpoint.provider:
        case "openai" | "twin":
            return chat.Chat(endpoint)
        case "openrouter":
            return dialects.OpenRouter(endpoint)
        case "ollama":
            return dialects.Ollama(endpoint, settings.crosspoll_ollama_context)
        case "compatible":
            return dialects.Compatible(endpoint)
