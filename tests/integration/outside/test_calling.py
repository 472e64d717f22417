"""The cache and the allowances, as several replicas share them."""

import asyncio
import socket
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from prometheus_client import REGISTRY
from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from crosspoll_common.errors import Problem
from crosspoll_gateway.accounts import add_user, change_settings
from crosspoll_gateway.doctor import examine
from crosspoll_outside import OutsideSettings, OverAllowance, allowances
from crosspoll_outside.plans import Plan


async def ask(outside, key, user="ada", **options):
    async def fetch(_):
        return {"key": key}

    return await outside.call(
        "newsapi", key, fetch, user=user, keep=timedelta(minutes=5), **options
    )


async def granted(replicas, user, times):
    asks = (ask(replicas[n % len(replicas)], f"{user} {n}", user) for n in range(times))
    outcomes = await asyncio.gather(*asks, return_exceptions=True)
    assert all(isinstance(outcome, dict | OverAllowance) for outcome in outcomes)
    return sum(isinstance(outcome, dict) for outcome in outcomes)


async def join(resources, user, services):
    await add_user(resources, user, operator=False)
    await change_settings(resources, user, {"research.outside": services})


@pytest.fixture
def set_hour(monkeypatch):
    """What is kept for others depends on it. It starts in the morning."""

    def to(hour):
        time = datetime(2026, 1, 5, hour, tzinfo=UTC)
        monkeypatch.setattr(allowances, "clock", SimpleNamespace(now=lambda: time))

    to(9)
    return to


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


async def test_replicas_that_ask_at_once_make_one_request_for_each_user(replica, internet):
    def cached():
        labels = {"outside": "tavily", "outcome": "cached"}
        return REGISTRY.get_sample_value("crosspoll_outside_calls_total", labels) or 0

    internet.publish("Bridge", "It opened.")
    internet.tavily.delay, before = 0.05, cached()
    replicas = [await replica(), await replica()] * 2
    asks = [each.search("tavily", "bridge", user=u) for each in replicas for u in ("ada", "ben")]
    assert all(await asyncio.gather(*asks))
    assert (len(internet.tavily.requests), cached() - before) == (2, 6)


async def test_what_is_a_users_own_is_hashed_expires_and_ends_in_their_name(replica, resources):
    outside = await replica(crosspoll_newsapi_allowance="2/day")
    await ask(outside, "merger")
    for user in ("ada", "ben"):
        assert await ask(outside, "quote", user, shared=True) == {"key": "quote"}
    keys = await resources.redis.keys()
    assert not any(b"merger" in key for key in keys)
    assert all([await resources.redis.ttl(key) > 0 for key in keys])
    [holder] = [key for key in keys if b"merger" in await resources.redis.get(key)]
    assert holder in await resources.redis.keys("crosspoll:*:ada")


async def test_a_day_is_shared_with_those_who_have_yet_to_ask(replica, resources, set_hour):
    for user in ("ada", "ben", "cy"):
        await join(resources, user, "newsapi")
    replicas = [await replica(crosspoll_newsapi_allowance="25/day") for _ in range(2)]
    assert await granted(replicas, "ada", 30) == 17
    with pytest.raises(OverAllowance, match="Your share of NewsAPI's 25 calls"):
        await ask(replicas[0], "more")
    assert [await granted(replicas, user, 30) for user in ("ben", "cy")] == [4, 4]
    with pytest.raises(OverAllowance, match=r"are used up.*CROSSPOLL_NEWSAPI_ALLOWANCE"):
        await ask(replicas[0], "more")


async def test_what_the_others_leave_is_not_wasted(replica, resources, set_hour):
    for user in ("ada", "ben", "cy"):
        await join(resources, user, "newsapi")
    replicas = [await replica(crosspoll_newsapi_allowance="25/day") for _ in range(2)]
    assert [await granted(replicas, "ben", 1), await granted(replicas, "ada", 30)] == [1, 17]
    set_hour(23)
    assert await granted(replicas, "ada", 30) == 17 + 7  # The first are in the cache.
    usage = await allowances.usage_today(resources.redis)
    assert usage == {"newsapi": (25, 25, {"ada": 24, "ben": 1})}


async def test_nobody_takes_a_whole_minute_from_the_others(replica, resources):
    for user in ("ada", "ben", "cy"):
        await join(resources, user, "newsapi")
    replicas = [await replica(crosspoll_newsapi_allowance="25/minute") for _ in range(2)]
    assert await granted(replicas, "ada", 30) == 20
    with pytest.raises(OverAllowance, match=r"as your share allows\. Try again in \d+ s"):
        await ask(replicas[0], "more")
    assert [await granted(replicas, user, 30) for user in ("ben", "cy")] == [4, 1]


@pytest.mark.parametrize("plan", ["25/day", "25/minute"])
async def test_the_only_user_of_a_service_has_all_of_it(replica, resources, set_hour, plan):
    await join(resources, "ada", "newsapi")
    await join(resources, "ben", "tavily")
    assert await granted([await replica(crosspoll_newsapi_allowance=plan)], "ada", 30) == 25


async def test_a_near_turn_is_waited_for_and_a_far_one_refused(replica, resources):
    replicas = [await replica(crosspoll_newsapi_allowance="2/second") for _ in range(2)]
    start = asyncio.get_running_loop().time()
    assert await granted(replicas, "ada", 3) == 3
    assert asyncio.get_running_loop().time() - start >= 1
    await resources.redis.flushall()
    assert await granted([await replica(crosspoll_newsapi_allowance="2/minute")], "ben", 5) == 2


@pytest.mark.parametrize("plan", ["3/day", "3/minute"])
async def test_without_redis_a_process_keeps_to_the_plan(replica, resources, closed_port, plan):
    async with Redis(host="127.0.0.1", port=closed_port, retry=Retry(NoBackoff(), 0)) as away:
        outside = await replica(replace(resources, redis=away), crosspoll_newsapi_allowance=plan)
        for _ in range(5):
            await ask(outside, "quote", shared=True)
        assert await granted([outside], "ada", 5) == 2


@pytest.mark.parametrize(("plan", "shares"), [("25/day", [19, 6]), ("25/minute", [20, 4])])
async def test_without_redis_a_process_still_shares_it_out(
    replica, resources, closed_port, set_hour, plan, shares
):
    for user in ("ada", "ben"):
        await join(resources, user, "newsapi")
    async with Redis(host="127.0.0.1", port=closed_port, retry=Retry(NoBackoff(), 0)) as away:
        outside = await replica(replace(resources, redis=away), crosspoll_newsapi_allowance=plan)
        assert [await granted([outside], user, 25) for user in ("ada", "ben")] == shares


async def test_a_slow_or_absent_service_is_named_and_holds_up_no_later_call(replica, closed_port):
    outside = await replica(crosspoll_tavily_url=f"http://127.0.0.1:{closed_port}")
    with pytest.raises(Problem, match="Tavily: Cannot connect"):
        await outside.search("tavily", "bridge", user="ada")
    with pytest.raises(Problem, match=r"NewsAPI did not answer within 0\.05 s"):
        await outside.call(
            "newsapi", "a", lambda _: asyncio.sleep(9), user="ada", keep=timedelta(1), seconds=0.05
        )
    assert await ask(outside, "a") == {"key": "a"}


async def test_doctor_names_a_service_that_is_wanted_and_not_set_up(replica, resources):
    await join(resources, "ada", "newsapi,searxng")
    await replica(newsapi_key="")
    searxng, newsapi = [each for each in await examine(resources) if each.check == "outside"]
    assert (searxng.level, newsapi.level) == ("ok", "warning")
    assert "for ada, but no running service has NEWSAPI_KEY" in newsapi.detail


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("CROSSPOLL_JINA_ALLOWANCE", "0/day"),
        ("CROSSPOLL_JINA_ALLOWANCE", "1/day,2/day"),
        ("CROSSPOLL_SEARXNG_URL", "http://me:hunter2@127.0.0.1"),
        ("TAVILY_API_KEY", "hunter2\nmore"),
    ],
)
def test_a_bad_variable_is_named_and_not_repeated(monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(Problem, match=f"{variable}: write") as failure:
        OutsideSettings.from_environment()
    assert "hunter2" not in str(failure.value)


def test_a_paid_plan_replaces_the_free_one(monkeypatch):
    assert OutsideSettings().plan("alphavantage") == Plan(burst=1, seconds=1, daily=25)
    monkeypatch.setenv("CROSSPOLL_ALPHAVANTAGE_ALLOWANCE", "75/minute")
    assert OutsideSettings().plan("alphavantage") == Plan(burst=75, seconds=60)


@given(st.integers(3, 10_000), st.integers(2, 500))
def test_nobody_can_take_a_whole_day_from_others_and_none_of_it_is_lost(daily, people):
    each, pool = Plan(daily=daily).divided(people)
    assert 1 <= each <= each + pool < daily <= each * people + pool
