import pytest

from crosspoll_llm import Prompt
from tests.support.models import KEYS, FakeModels, chat_completion, error, prompt_of
from tests.support.outside import Reply

EVERY_PROVIDER = [
    "anthropic:claude-haiku-4-5",
    "openai:gpt-6-luna",
    "openrouter:openai/gpt-6-luna",
    "ollama:llama3.2:3b",
    "compatible:small",
]


@pytest.mark.parametrize("name", EVERY_PROVIDER)
async def test_each_provider_answers_and_sees_only_its_own_key(ask, models, monkeypatch, name):
    stray = "Authorization: Bearer stray\nX-Api-Key: stray"
    with FakeModels() as elsewhere:
        for sdk in ("ANTHROPIC", "OPENAI"):
            monkeypatch.setenv(f"{sdk}_BASE_URL", elsewhere.url)
            monkeypatch.setenv(f"{sdk}_CUSTOM_HEADERS", stray)
            for variable in ("API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
                monkeypatch.setenv(f"{sdk}_{variable}", "stray")
        for variable in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(variable, elsewhere.url)
        monkeypatch.setenv("no_proxy", "")

        completion = await ask(name)

    assert (completion.value.title, completion.model) == ("Leave now", name)
    assert completion.hosted is (name in EVERY_PROVIDER[:3])
    (call,) = models.requests
    key = KEYS.get(name.partition(":")[0])
    assert call.headers.get_all("Authorization") == (key and [f"Bearer {key}"])
    assert "stray" not in str(call.headers)
    assert not elsewhere.requests


async def test_a_redirect_is_not_followed(ask, models):
    with FakeModels() as elsewhere:
        models.scripted = [Reply(status=307, headers={"Location": elsewhere.url})]
        completion = await ask("ollama:llama3.2")

    assert (completion.attempts[0].outcome, elsewhere.requests) == ("rejected", [])


async def test_anthropic_gets_its_schema_and_ranges_are_checked_here(ask, models):
    models.says = '{"title":"Leave now","confidence":7}'

    completion = await ask("claude-haiku")

    body = models.calls[0].json
    assert (body["model"], body["max_tokens"]) == ("claude-haiku-5-5", 200)
    assert body["output_config"]["format"]["schema"]["additionalProperties"] is False
    assert (completion.value, completion.attempts[0].outcome) == (None, "unparsable")


async def test_openai_gets_a_strict_schema(ask, models):
    await ask("gpt-6-luna")

    wanted = models.calls[0].json["response_format"]["json_schema"]
    assert (wanted["strict"], wanted["schema"]["required"]) == (True, ["title", "confidence"])


async def test_openrouter_may_not_route_to_a_host_dearer_than_was_reserved(ask, models):
    name = "openrouter:openai/gpt-6-luna"

    await ask(name, CROSSPOLL_MODEL_PRICES=f"{name}=0.5/2")

    assert models.calls[0].json["provider"]["max_price"] == {"prompt": 0.5, "completion": 2}


@pytest.mark.parametrize(
    ("prompt_tokens", "context", "outcome"),
    [(4_096, 4_096, "truncated"), (4_096, 8_192, "ok"), (3_000, 4_096, "ok"), (5_000, 4_096, "ok")],
)
async def test_an_answer_to_a_prompt_that_ollama_cut_is_not_trusted(
    ask, models, prompt_tokens, context, outcome
):
    models.scripted = [chat_completion(models.says, input_tokens=prompt_tokens)]

    completion = await ask("ollama:llama3.2", CROSSPOLL_OLLAMA_CONTEXT=context)

    assert completion.attempts[0].outcome == outcome


async def test_a_server_without_schemas_is_asked_for_less_and_remembered(ask, models, providers):
    answer, same = models.says, providers()
    models.says = lambda request: error(400) if "response_format" in request.json else answer

    completions = [await ask("compatible:small", via=same) for _ in range(2)]

    formats = [call.json.get("response_format", {}).get("type") for call in models.calls]
    assert formats == ["json_schema", "json_object", None, None]
    assert [len(done.attempts) for done in completions if done.value] == [1, 1]
    assert '"confidence"' in prompt_of(models.calls[-1])


async def test_a_server_that_takes_nothing_is_asked_three_times(ask, models):
    models.says = lambda _: error(400)

    completion = await ask("compatible:small")

    assert (completion.attempts[0].outcome, len(models.calls)) == ("rejected", 3)


async def test_half_an_emoji_does_not_spoil_a_prompt(ask):
    completion = await ask("claude-haiku", prompt_for=lambda _: Prompt("", "Party \ud83c", 50))

    assert completion.value
