"""Where a provider is, and whether a prompt sent there leaves the operator's machines."""

import re
from dataclasses import dataclass, field
from ipaddress import IPv6Address, ip_address
from urllib.parse import urlsplit

from crosspoll_llm.failure import Failure
from crosspoll_llm.names import ModelName, Provider
from crosspoll_llm.settings import ProviderSettings

# A label that starts with a digit may be a public address in disguise, as 134744072 is.
_PRIVATE_NAME = re.compile(r"[a-z][\w-]*|.+\.(localhost|local|internal|svc|home\.arpa)")
_OLLAMA_CLOUD = re.compile(r"[:-]cloud$", re.IGNORECASE)


@dataclass(frozen=True)
class Endpoint:
    provider: Provider
    url: str
    hosted: bool
    key: str = field(default="", repr=False)

    @property
    def direct(self) -> bool:
        """Whether to ignore the environment's proxy."""
        return not self.hosted or is_private(self.url)


def endpoint_for(provider: Provider, settings: ProviderSettings) -> Endpoint:
    match provider:
        case "anthropic":
            url, key = settings.crosspoll_anthropic_url, settings.anthropic_api_key
        case "openai":
            url, key = settings.crosspoll_openai_url, settings.openai_api_key
        case "openrouter":
            url, key = settings.crosspoll_openrouter_url, settings.openrouter_api_key
        case "ollama":
            url = settings.crosspoll_ollama_url.removesuffix("/v1") + "/v1"
            return Endpoint(provider, url, hosted=not is_private(url))
        case "compatible":
            return _compatible(settings)
        case "twin":
            raise Failure("not_configured", "No twin is being served. Run `crosspoll twin serve`.")
    variable = f"{provider.upper()}_API_KEY"
    if not (secret := _key(key.get_secret_value(), variable)):
        raise Failure("not_configured", f"Set {variable}.")
    return Endpoint(provider, url, hosted=True, key=secret)


def _compatible(settings: ProviderSettings) -> Endpoint:
    url, stated = settings.crosspoll_compatible_url, settings.crosspoll_compatible_hosted
    if not url:
        raise Failure("not_configured", "Set CROSSPOLL_COMPATIBLE_URL.")
    key = _key(settings.crosspoll_compatible_key.get_secret_value(), "CROSSPOLL_COMPATIBLE_KEY")
    return Endpoint("compatible", url, not is_private(url) if stated is None else stated, key)


def _key(text: str, variable: str) -> str:
    key = text.strip()  # A key read from a file often ends in a newline.
    if not (key.isascii() and key.isprintable()):
        raise Failure("bad_key", f"{variable} holds characters that no key has. Copy it again.")
    return key


def is_hosted(model: ModelName, endpoint: Endpoint) -> bool:
    """A local Ollama passes its cloud models' prompts on to ollama.com."""
    return endpoint.hosted or bool(_OLLAMA_CLOUD.search(model.id))


def is_private(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ip_address(host)
    except ValueError:
        return bool(_PRIVATE_NAME.fullmatch(host.removesuffix(".")))
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        return address.ipv4_mapped.is_private
    return address.is_private
