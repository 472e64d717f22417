"""Ingestion and the store together, neither played by the test."""

import asyncio
from contextlib import aclosing
from dataclasses import replace
from datetime import timedelta

import pytest

from crosspoll_common import clock
from crosspoll_common.lookups import serve
from crosspoll_events.ingestion import InterestAdded, InterestRemoved
from crosspoll_events.packs import DETECT_SUBJECT, Domain, DomainWanted
from crosspoll_knowledge import wiring as knowledge
from crosspoll_learning_scheduler.ingestion.worker import Gatherer
from crosspoll_outside import Outside
from tests.integration.test_knowledge_store import Store
from tests.integration.test_learned_store import Indifferent
from tests.support.gathering import USER, Gathering
from tests.support.models import providers_with
from tests.support.searches import FakeInternet
from tests.support.servers import eventually, running

OLD, NEW = "The last ferry leaves at 21:40.", "The last ferry leaves at 23:15."


async def general(_wanted):
    return Domain(pack="general")


@pytest.fixture
async def ana(resources):
    config = resources.config.model_copy(update={"allow_private_sources": True})
    resources, models = replace(resources, config=config), Indifferent(config.embedding_model)
    with FakeInternet() as web:
        async with (
            aclosing(providers_with({})) as providers,
            Outside.open(resources, web.settings()) as outside,
            knowledge.service(resources, models) as store,
            running(store, resources),
        ):
            ana = Gathering(resources, web, None, Gatherer(resources, providers, outside))
            ana.store = Store(resources, models)
            detecting = serve(resources.log.nats, DETECT_SUBJECT, DomainWanted, general)
            answering = [asyncio.create_task(each) for each in (store.background(), detecting)]
            async with running(ana.service, resources):
                yield ana
            for task in answering:
                task.cancel()


async def test_a_page_is_read_again_once_it_is_stale_and_the_evidence_changes(ana, monkeypatch):
    async def evidence():
        found = await ana.store.find("last ferry", user=USER)
        return [(each.text, each.stale, each.local_only) for each in found.evidence]

    async def is_refreshed():
        return await evidence() == [(NEW, False, False)]

    page = ana.internet.publish("Ferry times", OLD)
    await ana.choose(outside=["tavily"])
    await ana.tell(InterestAdded(interest_id="ferry", kind="topic", label="ferry"))
    await ana.run()
    assert await eventually(evidence) == [(OLD, False, False)]

    await ana.tell(InterestRemoved(interest_id="ferry"))
    ana.internet.site.put("/articles/0", replace(page, text=NEW).html)
    assert (await ana.run()).changes == ()

    later = clock.now() + timedelta(days=60)
    monkeypatch.setattr(clock, "now", lambda: later)
    # As when the record of the first reading has expired.
    await ana.resources.postgres.execute("DELETE FROM learning_scheduler.seen_pages")
    assert await evidence() == [(OLD, True, False)]
    assert (await ana.run()).changes == ("Updated 1 page that had changed.",)
    await eventually(is_refreshed)


async def test_a_changed_figure_counts_only_if_the_summary_quotes_it(ana, monkeypatch):
    async def run_later(ferry, visits):
        ana.internet.site.put("/articles/0", replace(page, text=text(ferry, visits)).html)
        later = clock.now() + timedelta(days=60)
        monkeypatch.setattr(clock, "now", lambda: later)
        return " ".join((await ana.run()).changes)

    def text(ferry, visits):
        piers = " ".join(f"Ferry pier {n} has a shelter and a ticket office." for n in range(120))
        return f"{ferry} {piers} Ferry pier 0 has a shelter and a ticket office, visit {visits}"

    page = ana.internet.publish("Ferry times", text(OLD, 999))
    await ana.choose(outside=["tavily"])
    await ana.tell(InterestAdded(interest_id="ferry", kind="topic", label="ferry"))
    await ana.run()
    await eventually(lambda: ana.resources.postgres.fetch("SELECT FROM knowledge.documents"))
    await ana.tell(InterestRemoved(interest_id="ferry"))

    assert "Updated" not in await run_later(OLD, "1,024")
    assert "Updated 1 page" in await run_later(NEW, "1,024")
