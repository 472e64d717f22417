import socket
import threading

import pytest
from prometheus_client import REGISTRY
from structlog.testing import capture_logs

from crosspoll_llm import Prompt
from crosspoll_llm.adapters.transport import MAX_BYTES
from tests.support.models import KEYS, chat_completion, error, message, prompt_of
from tests.support.outside import Reply

CLAUDE, GPT = "anthropic:claude-haiku-4-5", "openai:gpt-5.4-mini"
ROUTER, LOCAL = "openrouter:anthropic/claude-haiku-4.5", "ollama:llama3.2"
ANSWER = '{"title":"Leave now"}'
ECHO = f"Dentist at nine. {KEYS['openai']} {KEYS['anthropic']}"
ALL = "the whole reservation"


def refused():
    reply = chat_completion(None)
    reply.body["choices"][0]["message"]["refusal"] = ECHO
    return reply


STATUSES = [
    (400, "rejected", 0),
    (401, "bad_key", 0),
    (402, "no_credit", 0),
    (403, "rejected", 0),
    (404, "rejected", 0),
    (429, "rate_limited", 0),
    (500, "unavailable", ALL),
    (503, "unavailable", 0),
    (529, "unavailable", 0),
]
FAILURES = [
    *[(name, error(code, ECHO), *end) for name in (CLAUDE, GPT) for code, *end in STATUSES],
    (CLAUDE, error(400, "Your credit balance is too low"), "no_credit", 0),
    (CLAUDE, message(ECHO, "refusal"), "refusal", 3_500),
    (CLAUDE, message(ANSWER, "max_tokens"), "truncated", 3_500),
    (CLAUDE, message(ANSWER, "schema_enforcement_failed"), "unparsable", 3_500),
    (CLAUDE, message(ECHO), "unparsable", 3_500),
    (CLAUDE, Reply({"type": "error", "error": {"message": ECHO}}), "unavailable", ALL),
    (CLAUDE, Reply({}), "unparsable", ALL),
    (GPT, error(429, code="insufficient_quota"), "no_credit", 0),
    (GPT, refused(), "refusal", 2_850),
    (GPT, chat_completion("", "content_filter"), "refusal", 2_850),
    (GPT, chat_completion(ANSWER, "length"), "truncated", 2_850),
    (GPT, Reply(b"<html>Sign in to the hotel's network</html>"), "unparsable", ALL),
    (GPT, Reply(b"[" * 100_000), "unparsable", ALL),
    (GPT, Reply(b" " * (MAX_BYTES + 1)), "unparsable", ALL),
    (ROUTER, Reply(error(429, ECHO).body), "rate_limited", ALL),
    (ROUTER, Reply({"error": ECHO}), "unavailable", ALL),
    (ROUTER, chat_completion(ANSWER, "error", cost=0.0001), "unavailable", 100),
]


@pytest.mark.parametrize(("name", "reply", "outcome", "cost"), FAILURES)
async def test_a_failure_is_settled_once_and_the_chain_goes_on(
    ask, models, purse, name, reply, outcome, cost
):
    models.scripted = [reply]

    completion = await ask(name, LOCAL)

    failed, answered = completion.attempts
    assert (failed.outcome, answered.outcome, len(models.calls)) == (outcome, "ok", 2)
    assert purse.settled == [failed.cost.micro_usd] == (purse.reserved if cost == ALL else [cost])
    assert failed.detail
    assert not any(word in failed.detail for word in ("Dentist", *KEYS.values()))


@pytest.mark.parametrize(
    ("name", "reply", "cost"),
    [
        (CLAUDE, message(ANSWER), 3_500),
        (CLAUDE, message(ANSWER, cache_read_input_tokens=1_000), 3_600),
        (CLAUDE, message(ANSWER, cache_creation_input_tokens=1_000), 4_750),
        (CLAUDE, message(ANSWER, input_tokens=-5), ALL),
        (GPT, chat_completion(ANSWER, prompt_tokens_details={"cached_tokens": 1_000}), 2_175),
        (GPT, Reply(chat_completion(ANSWER).body | {"usage": None}), ALL),
        (GPT, chat_completion(ANSWER, input_tokens=0, output_tokens=0), ALL),
        (ROUTER, chat_completion(ANSWER, cost=0.001234), 1_234),
        (ROUTER, chat_completion(ANSWER, cost=None), 3_500),
    ],
)
async def test_an_answer_is_settled_at_its_price(ask, models, purse, name, reply, cost):
    models.scripted = [reply]

    assert (await ask(name)).value
    assert purse.settled == (purse.reserved if cost == ALL else [cost])


@pytest.mark.parametrize("name", [CLAUDE, GPT])
async def test_a_call_that_times_out_costs_its_whole_reservation(ask, models, purse, name):
    given_up = threading.Event()
    models.says = lambda _: given_up.wait() and ANSWER

    completion = await ask(name, CROSSPOLL_MODEL_TIMEOUT=0.05)
    given_up.set()

    assert (completion.attempts[0].outcome, purse.settled) == ("timeout", purse.reserved)


async def test_a_fallback_is_logged_and_a_first_answer_is_not(ask, models):
    models.scripted = [error(503, ECHO)]

    with capture_logs() as logs:
        await ask(GPT, LOCAL)
        await ask(GPT, LOCAL)

    assert [(line["provider"], line.get("outcome"), line.get("after")) for line in logs] == [
        ("openai", "unavailable", None),
        ("ollama", None, 1),
    ]


async def test_a_refused_connection_costs_nothing(ask, purse):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        completion = await ask(CLAUDE, GPT, CROSSPOLL_ANTHROPIC_URL=url, CROSSPOLL_OPENAI_URL=url)

    assert [attempt.outcome for attempt in completion.attempts] == ["unavailable"] * 2
    assert (completion.value, completion.model, purse.settled) == (None, "", [0, 0])


async def test_only_a_model_that_is_set_up_priced_and_affordable_is_called(ask, models, purse):
    purse.limit = 1_000
    chain = ["haiku", GPT, "claude-next", "ollama:gpt-oss:120b-cloud", CLAUDE, "claude-haiku"]

    completion = await ask(*chain, LOCAL, OPENAI_API_KEY="")

    outcomes = [attempt.outcome for attempt in completion.attempts]
    assert outcomes == ["not_configured"] * 2 + ["unpriced"] * 2 + ["over_budget", "ok"]
    assert completion.attempts[4].detail == "Today's budget is spent."
    assert len(models.requests) == len(purse.settled) == 1


async def test_the_operator_can_price_a_model_that_is_not_listed(ask, models, purse):
    models.scripted = [chat_completion(ANSWER)]
    prices = "gpt-6-luna=1/1, compatible:small=0.2/0.6"

    await ask("compatible:small", CROSSPOLL_COMPATIBLE_HOSTED=True, CROSSPOLL_MODEL_PRICES=prices)

    assert purse.settled == [580]


async def test_hosted_and_local_models_get_their_own_prompts(ask, models):
    models.scripted = [error(503)]

    await ask(GPT, LOCAL, prompt_for=lambda hosted: Prompt("", "some" if hosted else "all", 50))

    assert [prompt_of(call).strip() for call in models.calls] == ["some", "all"]


async def test_a_model_with_no_prompt_is_passed_over(ask, models):
    completion = await ask(CLAUDE, GPT, prompt_for=lambda _: None)

    assert (completion.value, completion.attempts, models.requests) == (None, (), [])


async def broken(*_):
    raise TimeoutError


async def test_no_call_is_made_if_the_purse_cannot_be_asked(ask, models, purse):
    purse.reserve = broken

    with pytest.raises(TimeoutError):
        await ask(CLAUDE, LOCAL)

    assert not models.requests


async def test_a_paid_answer_outlives_a_failure_to_settle(ask, purse):
    purse.settle = broken

    assert (await ask(CLAUDE)).value


async def test_outcomes_repairs_tokens_and_cost_are_counted(ask, models):
    def counts():
        return [
            REGISTRY.get_sample_value(f"crosspoll_model_{name}", {"provider": "anthropic"} | labels)
            or 0
            for name, labels in [
                ("attempts_total", {"outcome": "ok"}),
                ("repairs_total", {"repair": "fence"}),
                ("tokens_total", {"direction": "output"}),
                ("cost_micro_usd_total", {}),
                ("seconds_count", {}),
            ]
        ]

    models.scripted = [message(f"Here you are:\n```json\n{ANSWER}\n```")]
    before = counts()

    completion = await ask(CLAUDE)

    assert completion.attempts[0].repairs == ("fence", "prose")
    assert [now - then for now, then in zip(counts(), before, strict=True)] == [1, 1, 300, 3_500, 1]
