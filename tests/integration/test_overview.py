"""Spend and causal chains, as an operator is shown them."""

from datetime import UTC, datetime, timedelta

import pytest

from crosspoll_common.database import migrate
from crosspoll_common.errors import Problem
from crosspoll_events.envelope import new_input
from crosspoll_events.runtime import EventParked
from crosspoll_events.spending import SpendReserved, SpendSettled
from crosspoll_gateway import chains
from crosspoll_gateway.spending import spend_report

NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)
ANYTHING = SpendSettled(reservation_id="", purpose="", micro_usd=0)


async def create(resources, service):
    async with resources.postgres.acquire() as connection:
        await migrate(connection, service, f"crosspoll_{service}")


async def log(resources, user, data=ANYTHING, after=None, time=NOW):
    event = new_input(data, user=user, time=time, source="test", after=after and after.origin)
    await resources.log.append(event)
    return event


async def test_spend_is_summed_by_day_user_and_purpose_as_it_was_settled(resources):
    await create(resources, "safety")
    calls = [
        (9, "ana", "questions", 700),
        (2, "ana", "questions", 10),
        (2, "ben", "learning", None),
        (0, "ana", "predictions", 30),
        (0, "cem", "questions", 0),
    ]
    for number, (days_ago, user, purpose, cost) in enumerate(calls):
        about = {"reservation_id": str(number), "purpose": purpose}
        events = [SpendReserved(**about, job_id="", micro_usd=900)]
        events += [] if cost is None else [SpendSettled(**about, micro_usd=cost)]
        for data in events:
            for ledger in (user, "system"):
                await log(resources, ledger, data, time=NOW - timedelta(days=days_ago))

    report = await spend_report(resources, 3, NOW)

    assert [(each.day.day, each.usd) for each in report.days] == [
        (10, {"predictions": 30e-6}),
        (9, {}),
        (8, {"learning": 900e-6, "questions": 10e-6}),
    ]
    assert [(each.user, each.usd) for each in report.users] == [
        ("ben", {"learning": 900e-6}),
        ("ana", {"predictions": 30e-6, "questions": 10e-6}),
    ]


async def test_a_chain_is_found_by_any_of_its_names_and_outlives_its_head(resources, monkeypatch):
    await create(resources, "router")
    head = await log(resources, "ana")
    await log(resources, "ana")
    await log(resources, "system", after=head)
    effect = await log(resources, "ana", after=head)
    await log(resources, "ana", EventParked(sequence=4, event_type="", error="KeyError"))

    async def shown(name, user=None):
        chain = await chains.chain_of(resources, name, user)
        return chain and (chain.focus, [(each.sequence, each.cause) for each in chain.events])

    whole = [(1, None), (3, 1), (4, 1), (5, 4)]
    assert await shown(head.id) == await shown("1") == (1, whole)
    assert await shown(f" {effect.id.upper()} ") == (4, whole)
    assert [await shown(name) for name in ("0", "6", "9" * 30)] == [None] * 3
    with pytest.raises(Problem, match="whole id"):
        await shown("ev.>")

    await resources.log.erase(1)
    monkeypatch.setattr(chains, "_SEARCHED_AT_ONCE", 1)
    monkeypatch.setattr(chains, "SEARCHED_WITHOUT_A_USER", 1)
    assert await shown(head.id) is None
    assert await shown(head.id, "ana") == (4, [(4, None), (5, 4)])
