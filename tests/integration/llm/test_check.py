import threading

import pytest

from crosspoll_llm import ModelCheck
from tests.support.models import KEYS

ROUTER = "openrouter:openai/gpt-6-luna"


async def test_a_sound_chain_passes_without_a_prompt_being_sent(providers, models):
    chain = ["claude-haiku", "gpt-6-luna", ROUTER, "ollama:llama3.2", "compatible:small"]

    assert await providers().check(chain) == [
        ModelCheck("anthropic:claude-haiku-5-5", True, None),
        ModelCheck("openai:gpt-6-luna", True, None),
        ModelCheck(ROUTER, True, None),
        ModelCheck("ollama:llama3.2", False, None),
        ModelCheck("compatible:small", False, None),
    ]
    assert not models.calls


async def test_a_key_alone_causes_no_request(providers, models):
    assert (await providers().check([]), models.requests) == ([], [])


async def test_a_key_may_end_in_a_newline(providers):
    (check,) = await providers(OPENAI_API_KEY=KEYS["openai"] + "\n").check(["gpt-6-luna"])

    assert check.problem is None


@pytest.mark.parametrize(
    ("name", "variables", "advice"),
    [
        ("llama3.2:3b", {}, "PROVIDER:ID"),
        ("ollama:", {}, "PROVIDER:ID"),
        ("claude-haiku", {"ANTHROPIC_API_KEY": ""}, "Set ANTHROPIC_API_KEY"),
        ("claude-haiku", {"ANTHROPIC_API_KEY": "hunter2"}, "not accepted"),
        ("gpt-6-luna", {"OPENAI_API_KEY": "hunter2"}, "not accepted"),
        ("gpt-6-luna", {"OPENAI_API_KEY": "“hunter2”"}, "Copy it again"),
        (ROUTER, {"OPENROUTER_API_KEY": "hunter2"}, "not accepted"),
        ("compatible:small", {"CROSSPOLL_COMPATIBLE_URL": None}, "Set CROSSPOLL_COMPATIBLE_URL"),
        ("gpt-next", {}, "CROSSPOLL_MODEL_PRICES=openai:gpt-next=IN/OUT"),
        ("gpt-next", {"CROSSPOLL_MODEL_PRICES": "gpt-next=1/2"}, "does not list"),
        ("claude-next", {"CROSSPOLL_MODEL_PRICES": "claude-next=1/2"}, "does not offer"),
        ("ollama:qwen3", {}, "ollama pull qwen3"),
    ],
)
async def test_a_problem_is_explained(providers, name, variables, advice):
    (check,) = await providers(**variables).check([name])

    assert advice in check.problem
    assert "hunter2" not in check.problem


async def test_a_silent_server_does_not_hold_up_the_start(providers, models):
    given_up = threading.Event()
    models.answer = lambda _: given_up.wait()

    (check,) = await providers(CROSSPOLL_MODEL_TIMEOUT=0.05).check(["ollama:llama3.2"])
    given_up.set()

    assert "did not answer" in check.problem
