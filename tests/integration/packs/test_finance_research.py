"""The finance pack on real Redis, with stand-ins for NewsAPI, Alpha Vantage and the SEC."""

from datetime import UTC, datetime
from functools import partial
from types import SimpleNamespace

import pytest

from crosspoll_common.config import Config
from crosspoll_domain_pack.markets import Markets
from crosspoll_domain_pack.registry import Registry
from crosspoll_domain_pack.tools import Tools
from crosspoll_events.packs import PackResearchWanted
from crosspoll_outside import Outside
from tests.support.markets import KEY, SPENT, FakeMarkets
from tests.support.outside import Reply
from tests.support.packs import NoModels
from tests.support.searches import FakeInternet

EVERYTHING = ("newsapi", "alphavantage", "sec")


@pytest.fixture
async def world(resources):
    with FakeInternet() as internet, FakeMarkets() as market:
        settings = internet.settings(**{name.lower(): value for name, value in market.env.items()})
        async with Outside.open(resources, settings) as outside:
            news = partial(outside.search, "newsapi")
            packs = Registry(["finance"], Tools(Config(), NoModels(), Markets(outside), news))

            def research(outside, as_of=None):
                query = "Why did Example Corp move?"
                return packs.research(
                    PackResearchWanted(
                        user="ana", pack="finance", query=query, outside=outside, as_of=as_of
                    )
                )

            yield SimpleNamespace(internet=internet, market=market, research=research)


async def test_a_company_brings_its_price_its_news_their_tone_and_their_events(world):
    world.internet.publish("Example cuts its forecast", "It did.", url="https://news.example/a")
    findings = await world.research(EVERYTHING)
    assert [entity.identifier for entity in findings.entities] == ["EXMP"]
    assert [each.kind for each in findings.evidence] == ["data", "news"]
    assert findings.notices == (
        "Tone of the headlines found on Example, as read by machine: 1 negative.",
        "Events in those headlines: guidance (news.example).",
        "This is information, not investment advice.",
    )


async def test_a_service_that_is_not_allowed_hears_nothing(world):
    findings = await world.research(())
    assert (findings.evidence, world.market.requests, world.internet.newsapi.requests) == (
        (),
        [],
        [],
    )


async def test_a_question_as_of_2_january_uses_only_the_article_of_1_january(world):
    for title, month in (("Example rallies", 1), ("Example collapses", 3), ("Example fails", None)):
        world.internet.publish(
            title, title, published_at=month and datetime(2026, month, 1, tzinfo=UTC)
        )
    findings = await world.research(("newsapi", "sec"), datetime(2026, 1, 2, tzinfo=UTC))
    assert [each.title for each in findings.evidence] == ["Example rallies"]
    assert findings.notices[0].endswith(": 1 positive.")


async def test_a_notice_in_place_of_a_quote_is_named_and_the_news_still_comes(world):
    world.internet.publish("Example rallies", "It did.")
    await world.research(("sec",))
    world.market.scripted = [Reply({"Information": SPENT})]
    findings = await world.research(EVERYTHING)
    assert [each.kind for each in findings.evidence] == ["news"]
    assert findings.failures[0].problem.startswith("Quote unavailable for EXMP")
    assert KEY not in findings.model_dump_json()
