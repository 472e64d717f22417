"""What a call cost, and the most that it could."""

import json
import math
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Protocol

from crosspoll_llm.contract import Prompt
from crosspoll_llm.failure import Failure
from crosspoll_llm.names import ModelName

MICRO = 1_000_000
# Role markers, and the instructions in which a provider wraps a schema.
FRAMING_TOKENS = 1_000


@dataclass(frozen=True)
class Usage:
    input_tokens: int
    """All of them, those read from a cache or written to one included."""
    output_tokens: int
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    usd: Decimal | None = None
    """What the provider says that it charged."""


class Price(Protocol):
    def micro_usd(self, usage: Usage) -> Decimal: ...


@dataclass(frozen=True)
class Rates:
    """Dollars per million tokens, which is micro-dollars per token."""

    input: Decimal
    output: Decimal

    def micro_usd(self, usage: Usage) -> Decimal:
        return self.input * usage.input_tokens + self.output * usage.output_tokens


FREE = Rates(Decimal(0), Decimal(0))


@dataclass(frozen=True)
class Listed:
    """The price in genai-prices, which loads on first use."""

    model: ModelName

    def micro_usd(self, usage: Usage) -> Decimal:
        import genai_prices

        tokens = genai_prices.Usage(
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            cache_read_tokens=usage.cache_read_tokens,
            cache_write_tokens=usage.cache_write_tokens,
        )
        found = genai_prices.calc_price(tokens, self.model.id, provider_id=self.model.provider)
        return found.total_price * MICRO


def price_of(model: ModelName, hosted: bool, stated: Mapping[str, Rates]) -> Price:
    if rates := stated.get(str(model)):
        return rates
    if not hosted:
        return FREE
    if model.provider not in ("ollama", "compatible") and _is_listed(model):
        return Listed(model)
    raise Failure(
        "unpriced",
        "This hosted model's price is unknown, so no budget could hold it. State it in dollars "
        f"per million tokens: CROSSPOLL_MODEL_PRICES={model}=IN/OUT.",
    )


def _is_listed(model: ModelName) -> bool:
    try:
        # The list also has models with no price per token, and those are not all free.
        return Listed(model).micro_usd(Usage(1, 1)) > 0 or model.id.endswith(":free")
    except LookupError:
        return False


def charge(price: Price, usage: Usage) -> int:
    return math.ceil(price.micro_usd(usage) if usage.usd is None else usage.usd * MICRO)


def most_tokens(prompt: Prompt, schema: Mapping[str, object]) -> Usage:
    """No token is shorter than a byte, though a tokenizer may first normalise text to more."""
    text = prompt.system + prompt.user + json.dumps(schema)
    forms = (text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFKC", text))
    longest = max(len(form.encode(errors="replace")) for form in forms)
    return Usage(longest + FRAMING_TOKENS, prompt.max_output_tokens)


def dearest_rates(price: Price, most: Usage) -> Rates:
    """Long prompts can fall in a dearer tier, and providers write to their caches unasked."""
    fresh = price.micro_usd(Usage(most.input_tokens, 0))
    cached = price.micro_usd(Usage(most.input_tokens, 0, cache_write_tokens=most.input_tokens))
    output = price.micro_usd(most) - fresh
    return Rates(max(fresh, cached) / most.input_tokens, output / most.output_tokens)
