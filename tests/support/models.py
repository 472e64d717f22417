"""A stand-in for every model provider, and a purse that remembers."""

import json
import math

from crosspoll_llm import OverBudget, Providers, ProviderSettings
from tests.support.outside import Outside, Reply

KEYS = {
    "anthropic": "fake-anthropic-key",
    "openai": "fake-openai-key",
    "openrouter": "fake-openrouter-key",
    "compatible": "fake-compatible-key",
}
OFFERED = {
    "anthropic": ["claude-haiku-5-5", "claude-haiku-4-5"],
    "openai": ["gpt-6-luna", "gpt-5.4-mini"],
    "openrouter": ["openai/gpt-6-luna", "anthropic/claude-haiku-4.5"],
    "ollama": ["llama3.2:3b", "llama3.2:latest", "gpt-oss:120b-cloud"],
    "compatible": ["small"],
}


class FakeModels(Outside):
    """Each provider has its own path and key, and offers the models in `offered`.

    `says` is the answer's text, or a function from the request to that text or to a `Reply`.
    """

    def __init__(self, says="{}"):
        super().__init__()
        self.says = says
        self.offered = {provider: list(models) for provider, models in OFFERED.items()}

    @property
    def env(self):
        return {
            "ANTHROPIC_API_KEY": KEYS["anthropic"],
            "OPENAI_API_KEY": KEYS["openai"],
            "OPENROUTER_API_KEY": KEYS["openrouter"],
            "CROSSPOLL_COMPATIBLE_KEY": KEYS["compatible"],
            "CROSSPOLL_ANTHROPIC_URL": f"{self.url}/anthropic",
            "CROSSPOLL_OPENAI_URL": f"{self.url}/openai/v1",
            "CROSSPOLL_OPENROUTER_URL": f"{self.url}/openrouter/v1",
            "CROSSPOLL_OLLAMA_URL": f"{self.url}/ollama",
            "CROSSPOLL_COMPATIBLE_URL": f"{self.url}/compatible/v1",
        }

    def providers(self, **variables):
        """Pointed at this server, whatever the environment holds."""
        return providers_with(self.env | variables)

    @property
    def calls(self):
        return [request for request in self.requests if request.method == "POST"]

    def answer(self, request):
        provider, _, route = request.path.removeprefix("/").partition("/v1/")
        if provider not in self.offered:
            return error(404)
        offered = self.offered[provider]
        public = provider == "ollama" or (provider, route) == ("openrouter", "models")
        if not public and request.headers["Authorization"] != f"Bearer {KEYS[provider]}":
            return error(401, f"Incorrect API key provided: {request.headers['Authorization']}")
        match route.split("/"):
            case ["key"] if provider == "openrouter":
                return Reply({"data": {"limit_remaining": None}})
            case ["models"]:
                return Reply({"object": "list", "data": [{"id": model} for model in offered]})
            case ["models", model] if model in offered:
                return Reply({"type": "model", "id": model})
            case ["messages"] if provider == "anthropic":
                return self._complete(request, provider)
            case ["chat", "completions"] if provider != "anthropic":
                return self._complete(request, provider)
        return error(404)

    def _complete(self, request, provider):
        body = request.json
        if not {body["model"], f"{body['model']}:latest"} & set(self.offered[provider]):
            return error(404, "No such model")
        limit = body.get("max_completion_tokens" if provider == "openai" else "max_tokens")
        if limit is None:
            return error(400, "The output has no limit that this provider honours")
        text = self.says(request) if callable(self.says) else self.says
        if isinstance(text, Reply):
            return text
        cut = tokens(text) > limit
        text = text.encode()[: limit * 4].decode(errors="ignore")
        schema = body.get("output_config") or body.get("response_format")
        used = tokens(prompt_of(request) + json.dumps(schema)) + 12, tokens(text)
        if provider == "anthropic":
            return message(text, "max_tokens" if cut else "end_turn", *used)
        return chat_completion(text, "length" if cut else "stop", *used)


def providers_with(variables):
    return Providers(ProviderSettings(**{name.lower(): v for name, v in variables.items()}))


def prompt_of(request):
    """All the text that a completion request shows to the model, in either format."""
    body = request.json
    return "\n".join([body.get("system", ""), *(turn["content"] for turn in body["messages"])])


def tokens(text):
    return math.ceil(len(text.encode()) / 4)


def message(text, stop_reason="end_turn", input_tokens=2_000, output_tokens=300, **usage):
    """An answer in Anthropic's format."""
    thought = {"type": "thinking", "thinking": "Let me see.", "signature": ""}
    return Reply(
        {
            "type": "message",
            "role": "assistant",
            "content": [thought, {"type": "text", "text": text}],
            "stop_reason": stop_reason,
            "usage": {"input_tokens": input_tokens, "output_tokens": output_tokens, **usage},
        }
    )


def chat_completion(text, finish="stop", input_tokens=2_000, output_tokens=300, **usage):
    """An answer in OpenAI's format."""
    said = {"role": "assistant", "content": text, "refusal": None}
    return Reply(
        {
            "object": "chat.completion",
            "choices": [{"index": 0, "message": said, "finish_reason": finish}],
            "usage": {"prompt_tokens": input_tokens, "completion_tokens": output_tokens, **usage},
        }
    )


def error(status, text="Something went wrong", code=None):
    return Reply({"error": {"code": code or status, "message": text}}, status)


class FakePurse:
    def __init__(self, limit=math.inf):
        self.limit, self.reserved, self.settled = limit, [], []

    async def reserve(self, micro_usd):
        if micro_usd > self.limit:
            raise OverBudget("Today's budget is spent.")
        self.reserved.append(micro_usd)
        return str(len(self.reserved))

    async def settle(self, reservation, micro_usd):
        assert reservation == str(len(self.reserved))
        self.settled.append(micro_usd)
