"""Prices over HTTP, within the day's allowance, and what is kept of them."""

from datetime import timedelta

import pytest

from crosspoll_common import clock, operations
from crosspoll_common.errors import Problem
from crosspoll_common.rules import Job
from crosspoll_common.service import Service
from crosspoll_domain_pack.markets import CAPABILITIES, Markets, polling, worker
from crosspoll_domain_pack.markets.errands import QuoteWanted
from crosspoll_domain_pack.markets.sessions import closes_at
from crosspoll_domain_pack.rules import RULES
from crosspoll_events.accounts import UserDisabled
from crosspoll_events.envelope import Origin, Retention
from crosspoll_events.markets import QuoteRead, RangesScored, RangesStated, TickerWatched, day_text
from crosspoll_events.runtime import HistoryExpired, StateSaved
from crosspoll_outside import Outside, OutsideSettings
from tests.support.markets import KEY, SPENT, TOO_FAST, FakeMarkets
from tests.support.outside import Reply
from tests.support.predictions import settings
from tests.support.servers import eventually, logged, running, tell

BOTH = ("alphavantage", "sec")
ZERO = {"05. price": "0.0000", "07. latest trading day": "2026-06-01", "08. previous close": "9"}


@pytest.fixture
def fake(monkeypatch):
    with FakeMarkets() as fake:
        for name, value in (fake.env | {"CROSSPOLL_ALPHAVANTAGE_ALLOWANCE": "25/day"}).items():
            monkeypatch.setenv(name, value)
        yield fake


@pytest.fixture
async def markets(resources, fake):
    async with Outside.open(resources, OutsideSettings()) as outside:
        yield Markets(outside, resources)


async def ask(markets, *tickers, as_of=None, outside=BOTH, forecast=False):
    return await markets.evidence("ana", tickers, as_of=as_of, outside=outside, forecast=forecast)


async def test_a_notice_is_no_quote_is_not_cached_and_does_not_leak_the_key(markets, fake):
    bodies = [{"Information": SPENT}, {"Note": TOO_FAST}, {"Note": KEY}, {"Global Quote": ZERO}]
    bodies += [{"Error Message": f"The apikey {KEY} is invalid."}, {}, [], b"<html>"]
    for body in bodies:
        fake.scripted.append(Reply(body))
        found = await ask(markets, "EXMP", outside=["alphavantage"])
        assert found.evidence == ()
        assert found.failures[0].problem.startswith("Quote unavailable for EXMP.")
        assert KEY not in found.model_dump_json()

    for _ in range(2):
        [quote] = (await ask(markets, "exmp")).evidence
        assert quote.text.startswith("The share price of Example Corp (EXMP) was 200.00 on")
    assert len(fake.calls) == len(bodies) + 1


async def test_nothing_is_asked_without_leave_but_a_kept_list_is_used(markets, fake):
    assert "research.outside" in (await ask(markets, "EXMP", outside=())).failures[0].problem
    assert not await markets.companies("ana", ())
    assert fake.requests == []
    listed = await markets.companies("ben", ["sec"])
    assert listed == await markets.companies("ana", ()) == [(1, "EXMP", "Example Corp")]


async def test_a_dated_question_uses_nothing_from_after_its_date(markets, fake):
    day = list(fake.closes["EXMP"])[-30]
    found = await ask(markets, "EXMP", as_of=closes_at(day) + timedelta(hours=3), forecast=True)
    assert [each.published_at for each in found.evidence] == [closes_at(day)] * 4
    assert f"{fake.closes['EXMP'][day]:.2f} on {day_text(day)}" in found.evidence[-1].text

    long_ago = await ask(markets, "EXMP", as_of=clock.now() - timedelta(days=400))
    assert long_ago.evidence == ()
    assert "reach back only to" in long_ago.failures[0].problem
    assert fake.calls == [("TIME_SERIES_DAILY", "EXMP")]


async def test_watchlists_leave_ten_of_the_days_calls_for_questions(resources, markets, fake):
    replicas, origin = [worker(resources, markets) for _ in "ab"], Origin(id="", correlation_id="")
    for n in range(30):
        fake.move(f"T{n}", 1)
    reads = [
        await replicas[n % 2].run("ana", Job("", origin, QuoteWanted(ticker=f"T{n}")))
        for n in range(17)
    ]
    assert [bool(read.quote) for read in reads] == [True] * 15 + [False] * 2
    answered = [bool((await ask(markets, f"T{n}")).evidence) for n in range(19, 30)]
    assert answered == [True] * 10 + [False]


async def test_a_long_watchlist_leaves_calls_for_the_others(resources, markets, fake, monkeypatch):
    monkeypatch.setattr(polling, "left_of_day", lambda _: 1)
    await tell(resources, "ben", settings(research={"outside": BOTH}))
    replicas, origin = [worker(resources, markets) for _ in "ab"], Origin(id="", correlation_id="")

    async def read(user, n):
        fake.move(f"T{n}", 1)
        return (await replicas[n % 2].run(user, Job("", origin, QuoteWanted(ticker=f"T{n}")))).quote

    assert sum([bool(await read("ana", n)) for n in range(15)]) == 12
    assert await read("ben", 15)


async def test_ranges_are_scored_and_a_rebuild_after_retention_equals_live(
    resources, markets, fake
):
    async def replayed(how):
        return [report async for report in how(RULES, resources)][-1]

    async def verdicts():
        query = "SELECT count(verdict) FROM domain_pack.price_ranges_v1"
        return await resources.postgres.fetchval(query) == 3

    allowed = settings(research={"outside": BOTH})
    for event in (allowed, UserDisabled(), TickerWatched(ticker="OTHR")):
        await tell(resources, "ben", event)
    await tell(resources, "ana", allowed)
    async with running(Service(RULES, worker=worker(resources, markets)), resources):
        await tell(resources, "ana", TickerWatched(ticker="EXMP"))
        await ask(markets, "EXMP", as_of=closes_at(list(fake.closes["EXMP"])[-30]), forecast=True)
        await eventually(verdicts)
        await eventually(lambda: logged(resources, QuoteRead))
        assert len(await logged(resources, RangesStated, RangesScored)) == 2

        await tell(resources, "ana", HistoryExpired(before={Retention.CONTEXT: clock.now()}))
        await eventually(lambda: logged(resources, StateSaved))
        await resources.log.erase((await resources.log.last("ev.*.ana.quote_read")).sequence)
        assert (await replayed(operations.verify))["equal"]
    assert sorted(fake.calls) == [("GLOBAL_QUOTE", "EXMP"), ("TIME_SERIES_DAILY", "EXMP")]


async def test_the_capabilities_need_no_server(fake):
    alone, quote, predict = Markets(), CAPABILITIES["market_data"], CAPABILITIES["prediction"]
    assert (await quote(alone, {"ticker": "exmp"}))["price"] == 200
    assert "knows no ticker" in (await quote(alone, {"ticker": "NOPE"}))["problem"]
    await quote(alone, {"ticker": "EXMP"})
    assert len(fake.calls) == 2

    asked = await predict(alone, {"ticker": "EXMP", "horizonDays": 20})
    given = await predict(alone, {"closes": list(fake.closes["EXMP"].values()), "horizonDays": 20})
    assert given.items() <= asked.items()
    assert given["low"] < 200 < given["high"]
    for line in ({}, {"closes": [1, -1]}, {"closes": "1"}, {"ticker": "EXMP", "horizonDays": 0}):
        with pytest.raises(Problem, match="It needs the form"):
            await predict(alone, line)
