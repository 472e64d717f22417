"""How a chain names its models."""

import re
from dataclasses import dataclass
from typing import Literal, cast, get_args

from crosspoll_llm.failure import Failure

Provider = Literal["anthropic", "openai", "openrouter", "ollama", "compatible", "twin"]

ALIASES = {"claude-haiku": "claude-haiku-5-5"}
_FAMILIES = {"claude-": "anthropic", "gpt-": "openai"}
_ID = re.compile(r"[\w/@][\w./:@+-]{0,199}", re.ASCII)


@dataclass(frozen=True)
class ModelName:
    provider: Provider
    id: str

    def __str__(self) -> str:
        return f"{self.provider}:{self.id}"


def parse_name(text: str) -> ModelName:
    provider, colon, model_id = text.strip().partition(":")
    if not colon:
        model_id = provider
        provider = next((p for start, p in _FAMILIES.items() if model_id.startswith(start)), "")
    if provider not in get_args(Provider) or not _ID.fullmatch(model_id):
        advice = f"Write claude-haiku, or PROVIDER:ID with one of {', '.join(get_args(Provider))}."
        raise Failure("not_configured", f"This is not a model's name. {advice}")
    if provider == "anthropic":
        model_id = ALIASES.get(model_id, model_id)
    return ModelName(cast(Provider, provider), model_id)
