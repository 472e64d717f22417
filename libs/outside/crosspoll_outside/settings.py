"""The operator's keys, addresses and plans."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, SecretStr
from pydantic_settings import NoDecode

from crosspoll_common.addresses import base_address
from crosspoll_common.environment import EnvironmentSettings
from crosspoll_common.errors import Problem
from crosspoll_events.settings import OutsideService
from crosspoll_outside.plans import Plan, parse_plan

NAMES: dict[OutsideService, str] = {
    "tavily": "Tavily",
    "searxng": "SearXNG",
    "newsapi": "NewsAPI",
    "jina": "Jina Reader",
    "alphavantage": "Alpha Vantage",
    "sec": "SEC EDGAR",
    "mirofish": "MiroFish",
}
KEYS: dict[OutsideService, str] = {
    "tavily": "TAVILY_API_KEY",
    "newsapi": "NEWSAPI_KEY",
    "jina": "JINA_API_KEY",
    "alphavantage": "ALPHAVANTAGE_API_KEY",
}
NEEDED: dict[OutsideService, str] = {
    "searxng": "CROSSPOLL_SEARXNG_URL",
    "newsapi": "NEWSAPI_KEY",
    "alphavantage": "ALPHAVANTAGE_API_KEY",
    "sec": "CROSSPOLL_SEC_CONTACT",
    "mirofish": "CROSSPOLL_MIROFISH_URL",
}
_FREE_PLANS: dict[OutsideService, Plan] = {
    "tavily": parse_plan("100/minute"),
    "searxng": parse_plan("60/minute"),
    "newsapi": parse_plan("100/day"),
    "jina": parse_plan("20/minute"),
    "alphavantage": parse_plan("1/second, 25/day"),
    "sec": parse_plan("10/second"),
}
_UNSET = SecretStr("")


def _header(text: str) -> str:
    if not re.fullmatch(r"[ -~]*", text.strip()):
        raise ValueError("write it on one line, in plain ASCII")
    return text.strip()


Address = Annotated[str, AfterValidator(base_address)]
Key = Annotated[SecretStr, AfterValidator(lambda key: SecretStr(_header(key.get_secret_value())))]
Allowance = Annotated[
    Plan | None,
    NoDecode,
    BeforeValidator(lambda stated: parse_plan(stated) if isinstance(stated, str) else stated),
]


class OutsideSettings(EnvironmentSettings):
    tavily_api_key: Key = _UNSET
    newsapi_key: Key = _UNSET
    jina_api_key: Key = _UNSET
    alphavantage_api_key: Key = _UNSET
    crosspoll_tavily_url: Address = "https://api.tavily.com"
    crosspoll_newsapi_url: Address = "https://newsapi.org"
    crosspoll_searxng_url: Address | None = None
    crosspoll_jina_url: Address = "https://r.jina.ai"
    crosspoll_alphavantage_url: Address = "https://www.alphavantage.co"
    crosspoll_sec_url: Address = "https://www.sec.gov"
    crosspoll_sec_contact: Annotated[str, AfterValidator(_header)] = ""
    """The operator's name and email address, which the SEC wants from every caller."""
    crosspoll_mirofish_url: Address | None = None
    crosspoll_tavily_allowance: Allowance = None
    crosspoll_newsapi_allowance: Allowance = None
    crosspoll_searxng_allowance: Allowance = None
    crosspoll_jina_allowance: Allowance = None
    crosspoll_alphavantage_allowance: Allowance = None
    crosspoll_sec_allowance: Allowance = None
    crosspoll_mirofish_allowance: Allowance = None

    def address(self, service: OutsideService) -> str:
        return getattr(self, f"crosspoll_{service}_url") or ""

    def plan(self, service: OutsideService) -> Plan:
        stated: Plan | None = getattr(self, f"crosspoll_{service}_allowance")
        return stated or _FREE_PLANS.get(service, Plan())

    def missing(self, service: OutsideService) -> str | None:
        """The variable that the service cannot do without, if it is not set."""
        variable = NEEDED.get(service)
        return variable if variable and not getattr(self, variable.lower()) else None

    def require(self, service: OutsideService) -> None:
        if variable := self.missing(service):
            raise Problem(f"{NAMES[service]} is not set up. Ask the operator to set {variable}.")
