"""Learned summaries in the store, on real servers. No test here is about a model's judgement."""

import asyncio
from datetime import timedelta
from uuid import uuid4

import pytest

from crosspoll_common import clock
from crosspoll_common.documents import digest_of
from crosspoll_common.lookups import look_up
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.cases import CaseDeleted, EvidenceGathered
from crosspoll_events.embeddings import Embedding
from crosspoll_events.evidence import Evidence
from crosspoll_events.knowledge import (
    HOLDINGS_SUBJECT,
    DocumentConfirmed,
    DocumentOffered,
    DocumentRemoved,
    DocumentsEvicted,
    DocumentsUsed,
    Holdings,
    HoldingsWanted,
    Summary,
)
from crosspoll_events.learning import LearningEnded, LearningStarted
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.settings import LearningSettings, Settings
from crosspoll_events.subjects import event_filter
from crosspoll_events.trust import SitesJudged, SiteVerdict
from crosspoll_gateway import deletion, learned_documents, retention
from crosspoll_gateway.access import Caller
from crosspoll_knowledge import passages, search, vectors
from crosspoll_knowledge.wiring import service
from tests.integration.test_knowledge_store import BOILER, Store
from tests.support.servers import eventually, logged, running, tell


class Indifferent:
    """To these models, all texts mean the same and answer equally well."""

    def __init__(self, name):
        self._embedding = Embedding.of(name, [1.0] * 384)

    async def embed(self, texts):
        return [self._embedding] * len(texts)

    async def rank(self, query, texts):
        return [0.5] * len(texts)

    async def serve(self, client):
        pass


class LearnedStore(Store):
    async def tell(self, data):
        """Returns once all the work that follows from it is done."""
        await super().tell(data)
        query = "SELECT NOT has_jobs FROM knowledge.states WHERE user_id = 'ann'"
        await eventually(lambda: self.resources.postgres.fetchval(query))

    async def learn(self, name, text=BOILER, kind="web", pack="general", **more):
        summary = Summary(title=name, text=text, kind=kind, pack=pack, page_digest=f"of {name}")
        facts = {"document_id": name, "url": f"https://{name}.example/"} | more
        await self.tell(DocumentOffered(edition=str(uuid4()), summary=summary, **facts))

    async def set(self, **learning):
        await self.tell(SettingsChanged(settings=Settings(learning=LearningSettings(**learning))))

    async def holdings(self, **wanted):
        nats, question = self.resources.log.nats, HoldingsWanted(user="ann", **wanted)
        return await look_up(
            nats, HOLDINGS_SUBJECT, question, Holdings, seconds=30, of="knowledge", wait_for_it=True
        )

    async def footprints(self):
        query = "SELECT id, footprint FROM knowledge.documents_v1 WHERE origin = 'learned'"
        return dict(await self.resources.postgres.fetch(query))

    async def use(self, name):
        kept = [Evidence(kind="web", title=name, text="", document_id=name)]
        await self.tell(EvidenceGathered(case_id="c", evidence=kept))


@pytest.fixture
async def store(resources, monkeypatch):
    monkeypatch.setattr(retention, "SERVICES", ["knowledge"])
    models = Indifferent(resources.config.embedding_model)
    async with service(resources, models) as knowledge, running(knowledge, resources):
        answering = asyncio.create_task(knowledge.background())
        yield LearnedStore(resources, models)
        answering.cancel()


@pytest.fixture
def days_pass(monkeypatch):
    def skip(days):
        before = clock.now
        monkeypatch.setattr(clock, "now", lambda: before() + timedelta(days))

    return skip


async def test_a_summary_is_evidence_that_ranks_by_its_age_and_its_sites_record(store):
    old = clock.now() - timedelta(days=60)
    await store.learn("old", kind="news", published_at=old)
    await store.learn("page", published_at=old)
    await store.learn("liar")
    verdicts = [SiteVerdict(site="liar.example", claim=claim, upheld=False) for claim in "abc"]
    for verdict in verdicts:
        await store.tell(SitesJudged(case_id="c", verdicts=[verdict]))

    found = (await store.find("boiler")).evidence
    assert [(e.publisher, e.kind, round(e.freshness, 2), e.stale) for e in found] == [
        ("page.example", "web", 1, False),
        ("liar.example", "web", 1, False),
        ("old.example", "news", 0.25, True),
    ]
    assert found[1].worth < 0.8 * found[0].worth

    await store.set(steer=False, half_life_days=60)
    found = (await store.find("boiler")).evidence
    assert [(e.trust.verifications, e.stale) for e in found] == [(0, False)] * 3

    then = (await store.find("boiler", as_of=old)).evidence
    assert {(e.title, e.freshness) for e in then} == {("old", 1), ("page", 1)}


async def test_summaries_neither_replace_nor_crowd_out_the_persons_own(store, monkeypatch):
    for module, name in ((passages, "CANDIDATES"), (vectors, "CANDIDATES"), (search, "RERANKED")):
        monkeypatch.setattr(module, name, 2)
    own = await store.add("mine", "The boiler is old.")
    for name in "abcd":
        await store.learn(name, "The boiler is serviced.")
    await store.learn("usurper", document_id=own.id)

    found = (await store.find("boiler serviced", limit=2)).evidence
    assert [(e.kind, e.freshness is None) for e in found] == [("document", True), ("web", False)]
    assert found[0].text == "The boiler is old."
    asked = await store.holdings(page_digests=[digest_of(b"The boiler is old."), "of a"])
    assert {each.origin for each in asked.held} == {"own", "learned"}


async def test_a_stale_page_is_due_until_it_is_confirmed_or_replaced(store, days_pass):
    await store.learn("page")
    await store.learn("quote", pack="finance")
    await store.learn("story", kind="news")
    assert not (await store.holdings(stalest=9)).stale

    days_pass(60)
    quote, page = (await store.holdings(stalest=9)).stale
    assert (quote.title, page.title, round(page.freshness, 2)) == ("quote", "page", 0.25)
    await store.tell(DocumentConfirmed(edition=page.edition))
    await store.learn("quote", "The boiler costs more.", pack="finance")

    assert not (await store.holdings(stalest=9)).stale
    found = (await store.find("boiler")).evidence
    assert sorted((e.title, e.stale) for e in found) == [
        *(("page", False), ("quote", False), ("story", True))
    ]
    assert await store.equals_a_rebuild()


async def test_the_limit_holds_at_ten_times_its_size_and_frees_the_log(store):
    resources, limit = store.resources, 27_000
    await store.set(store_mb=limit / 1e6)
    await store.note(1, "Ask about the marmalade.")
    await store.add("mine", BOILER * 600)
    offered = 0
    while offered < 10 * limit:
        await store.learn(f"n{offered}", f"Fact{offered}. " + "The lime is green. " * 25)
        held = await store.footprints()
        assert sum(held.values()) <= limit
        offered += held[f"n{offered}"]
        await store.use("n0")
    await tell(resources, "ann", CaseDeleted(case_id="c"))

    await store.set(store_mb=limit / 2e6)
    assert [*await store.footprints()] == ["n0"]
    before = (await resources.log.jetstream.stream_info("EVENTS")).state.bytes
    assert await deletion.sweep(resources)

    after = (await resources.log.jetstream.stream_info("EVENTS")).state.bytes
    log = await store.log()
    assert before - after > offered / 5
    assert (log.count(b"Fact"), log.count(b"Fact0.")) == (2, 2)
    assert {e.kind for e in (await store.find("marmalade lime", limit=99)).evidence} == {
        "note",
        "document",
        "web",
    }
    assert await store.equals_a_rebuild()

    await store.tell(HistoryExpired(before={DocumentsUsed.retention: clock.now()}))
    while used := await resources.log.last(event_filter(user="ann", type_name=DocumentsUsed.name)):
        await resources.log.erase(used.sequence)
    assert not await resources.postgres.fetch("SELECT FROM knowledge.uses")
    assert await store.equals_a_rebuild()


async def test_all_that_was_learned_is_removed_in_a_few_events(store, monkeypatch):
    monkeypatch.setattr(learned_documents, "EDITIONS_AN_EVENT", 2)
    await store.note(1, "Ask about the marmalade.")
    for name in "abcd":
        await store.learn(name)

    await learned_documents.clear(Caller("ann", False, store.resources))

    assert await store.texts("boiler marmalade") == ["Ask about the marmalade."]
    assert len(await logged(store.resources, DocumentsEvicted, DocumentRemoved)) == 3
    assert await store.equals_a_rebuild()
    assert await deletion.sweep(store.resources)
    assert b"boiler" not in await store.log()
    assert await store.equals_a_rebuild()


async def test_a_cleanup_removes_what_was_neither_read_nor_used_for_long(store, days_pass):
    await store.note(1, "Ask about the marmalade.")
    await store.learn("page")
    for name in ("unused", "used"):
        await store.learn(name, pack="finance")
    days_pass(25)
    await store.use("used")
    days_pass(25)
    await store.learn("archive", kind="news", published_at=clock.now() - timedelta(days=900))
    await store.tell(LearningStarted(run_id="r", task="cleanup"))

    [ended] = await eventually(lambda: logged(store.resources, LearningEnded))
    assert ended.data.changes == ("Removed 1 summary, long out of date.",)
    titles = {each.title for each in (await store.find("boiler marmalade")).evidence}
    assert titles == {"A meeting", "page", "used", "archive"}


async def test_after_a_long_sweep_evictions_wait_and_a_persons_removal_does_not(store, monkeypatch):
    monkeypatch.setattr(deletion, "SETTLE_SECONDS", 0)
    monkeypatch.setattr(deletion, "BYTES_A_SECOND_OF_REST", 1)

    async def is_swept():
        return not await logged(store.resources, DocumentsEvicted, DocumentRemoved)

    await store.set(store_mb=0.001)
    await store.note(1, "Ask about the marmalade.")
    await store.learn("first")
    await eventually(lambda: logged(store.resources, DocumentsEvicted))
    sweeping = asyncio.create_task(deletion.sweep_for_ever(store.resources))
    try:
        await eventually(is_swept)
        await store.learn("second")
        await asyncio.sleep(0.5)
        assert b"second" in await store.log()

        await store.tell(DocumentRemoved(document_id="note1", edition="note1"))
        await eventually(is_swept)
        assert b"second" not in await store.log()
    finally:
        sweeping.cancel()
