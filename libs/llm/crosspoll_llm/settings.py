"""The operator's keys, addresses and prices."""

import re
from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr
from pydantic_settings import NoDecode

from crosspoll_common.addresses import base_address
from crosspoll_common.environment import EnvironmentSettings
from crosspoll_llm.failure import Failure
from crosspoll_llm.names import parse_name
from crosspoll_llm.prices import Rates

_PRICE = re.compile(r"(.+?)\s*=\s*((?:\d*\.)?\d+)\s*/\s*((?:\d*\.)?\d+)")
_UNSET = SecretStr("")


def checked_address(text: str) -> str:
    return base_address(text, "http://127.0.0.1:8080/v1")


def _prices(stated: object) -> object:
    if not isinstance(stated, str):
        return stated
    advice = "write PROVIDER:ID=IN/OUT, in dollars per million tokens, with commas between models"
    prices = {}
    for entry in filter(None, map(str.strip, stated.split(","))):
        if not (match := _PRICE.fullmatch(entry)):
            raise ValueError(advice)
        try:
            prices[str(parse_name(match[1]))] = Rates(Decimal(match[2]), Decimal(match[3]))
        except Failure:
            raise ValueError(advice) from None
    return prices


Address = Annotated[str, AfterValidator(checked_address)]
Prices = Annotated[dict[str, Rates], NoDecode, BeforeValidator(_prices)]


class ProviderSettings(EnvironmentSettings):
    anthropic_api_key: SecretStr = _UNSET
    openai_api_key: SecretStr = _UNSET
    openrouter_api_key: SecretStr = _UNSET
    crosspoll_compatible_key: SecretStr = _UNSET
    crosspoll_anthropic_url: Address = "https://api.anthropic.com"
    crosspoll_openai_url: Address = "https://api.openai.com/v1"
    crosspoll_openrouter_url: Address = "https://openrouter.ai/api/v1"
    crosspoll_ollama_url: Address = "http://127.0.0.1:11434"
    crosspoll_compatible_url: Address | None = None
    crosspoll_compatible_hosted: bool | None = None
    """Unless stated, the address decides."""
    crosspoll_ollama_context: int = Field(default=4_096, ge=1)
    crosspoll_model_timeout: float = Field(default=60, gt=0, le=3_600)
    crosspoll_model_prices: Prices = Field(default_factory=dict)
