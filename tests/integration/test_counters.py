"""Safety's limits, with their counters in real Redis."""

import asyncio
import json
from datetime import timedelta

import pytest

from crosspoll_common import clock
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.predictions import Prediction, PredictionsMade
from crosspoll_events.settings_text import checked, resolve
from crosspoll_events.verdicts import CardApproved, PredictionHeld
from crosspoll_safety import wiring
from tests.support.servers import eventually, logged, running, tell


def fact(name):
    now = clock.now()
    prediction = Prediction(
        **dict.fromkeys(("id", "title", "prediction", "rule", "occurrence_key", "topic_key"), name),
        timestamp=now,
        expires_at=now + timedelta(hours=2),
        confidence=1,
        certain=True,
        urgency="soon",
        category="info",
    )
    return PredictionsMade(predictions=(prediction,))


@pytest.fixture
async def verdict_on(resources):
    async def judge(name):
        before = len(await logged(resources, CardApproved, PredictionHeld))
        await tell(resources, "ana", fact(name))

        async def verdicts():
            return (await logged(resources, CardApproved, PredictionHeld))[before:]

        [verdict] = await eventually(verdicts)
        return getattr(verdict.data, "reason", "approved")

    limits = {
        "safety.max_per_hour": "2",
        "safety.min_interval_sec": "0",
        "delivery.quiet_hours": "off",
    }
    async with wiring.service(resources) as service, running(service, resources):
        await tell(resources, "ana", SettingsChanged(settings=resolve(checked(limits))))
        yield judge


async def stored(resources, sends):
    async def found():
        [key] = await resources.redis.keys("*:sends:ana") or [b""]
        stamp, _, counters = (await resources.redis.get(key) or b"0 {}").partition(b" ")
        return len(json.loads(counters).get("sends", ())) == sends and (key, stamp)

    return await eventually(found)


async def test_the_counters_are_read_from_redis(resources, verdict_on):
    assert await verdict_on("a") == "approved"
    key, stamp = await stored(resources, sends=1)
    sends = dict.fromkeys("xy", clock.now().isoformat())
    await resources.redis.set(key, stamp + b" " + json.dumps({"sends": sends}).encode())
    assert await verdict_on("b") == "hourly_limit"


@pytest.mark.parametrize("value", [None, b'1 {"sends": {}}'], ids=["flushed", "stale stamp"])
async def test_lost_counters_are_reloaded_from_the_projection(resources, verdict_on, value):
    assert [await verdict_on(name) for name in "ab"] == ["approved"] * 2
    key, _ = await stored(resources, sends=2)
    await (resources.redis.set(key, value) if value else resources.redis.flushall())
    assert await verdict_on("c") == "hourly_limit"


async def test_a_limit_holds_across_batches_that_overlap(resources, verdict_on, monkeypatch):
    monkeypatch.setattr("crosspoll_common.loop.BATCH_SIZE", 1)
    await asyncio.gather(*(tell(resources, "ana", fact(name)) for name in "abcdef"))

    async def all_judged():
        return len(await logged(resources, CardApproved, PredictionHeld)) >= 6

    await eventually(all_judged)
    assert len(await logged(resources, CardApproved)) == 2
    await stored(resources, sends=2)


async def test_cards_flow_and_limits_hold_while_redis_is_down(servers, verdict_on):
    await asyncio.to_thread(servers.stop, "redis")
    try:
        assert [await verdict_on(name) for name in "abc"] == [
            "approved",
            "approved",
            "hourly_limit",
        ]
    finally:
        await asyncio.to_thread(servers.start, "redis")
