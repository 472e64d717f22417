from contextlib import aclosing
from typing import Literal

import httpx
import pytest
from pydantic import BaseModel, Field

from crosspoll_llm import Prompt
from crosspoll_llm.prices import FRAMING_TOKENS, most_tokens
from tests.support.models import FakePurse, providers_with


class Errand(BaseModel):
    title: str = Field(max_length=60)
    kind: Literal["shopping", "call", "travel"]


class Errands(BaseModel):
    errands: list[Errand] = Field(min_length=1, max_length=2)


SYSTEM = "List the person's errands as JSON."


@pytest.fixture
async def providers(local_model):
    compatible = {"CROSSPOLL_COMPATIBLE_URL": local_model.env["CROSSPOLL_OLLAMA_URL"] + "/v1"}
    async with aclosing(providers_with(local_model.env | compatible)) as providers:
        yield providers


async def ask(providers, chain, user="I must buy milk.", limit=150):
    prompt = Prompt(SYSTEM, user, limit)
    return await providers.complete(chain, lambda _: prompt, Errands, FakePurse(limit=-1))


async def test_the_check_tells_a_pulled_model_from_a_missing_one(providers, local_model):
    pulled, missing = await providers.check([local_model.name, "ollama:absent"])

    assert (pulled.problem, pulled.hosted) == (None, False)
    assert "ollama pull absent" in missing.problem


@pytest.mark.parametrize("provider", ["ollama", "compatible"])
async def test_a_real_model_answers_in_the_schema_for_nothing(providers, local_model, provider):
    name = local_model.name.replace("ollama", provider)

    completion = await ask(providers, [f"{provider}:absent", name])

    assert [attempt.outcome for attempt in completion.attempts] == ["rejected", "ok"]
    assert isinstance(completion.value, Errands)
    cost = completion.attempts[-1].cost
    assert (cost.micro_usd, cost.input_tokens > 0, cost.output_tokens > 0) == (0, True, True)


async def test_the_output_limit_and_the_input_bound_both_hold(providers, local_model):
    awkward = "牛乳を買う 🥛👨‍👩‍👧 ﷺ 𒀱" * 3

    (attempt,) = (await ask(providers, [local_model.name], awkward, limit=3)).attempts

    assert (attempt.outcome, attempt.cost.output_tokens) == ("truncated", 3)
    bound = most_tokens(Prompt(SYSTEM, awkward, 3), {}).input_tokens
    assert attempt.cost.input_tokens <= bound - FRAMING_TOKENS


async def test_a_prompt_that_overflows_the_context_is_noticed(local_model):
    base = local_model.name.removeprefix("ollama:")
    async with httpx.AsyncClient(trust_env=False) as client:
        cramped = {"model": "cramped", "from": base, "parameters": {"num_ctx": 256}}
        await client.post(local_model.env["CROSSPOLL_OLLAMA_URL"] + "/api/create", json=cramped)
    variables = local_model.env | {"CROSSPOLL_OLLAMA_CONTEXT": 256}

    async with aclosing(providers_with(variables)) as providers:
        (attempt,) = (await ask(providers, ["ollama:cramped"], "I must buy milk. " * 200)).attempts

    assert attempt.outcome == "truncated"
    assert "OLLAMA_CONTEXT_LENGTH" in attempt.detail
