"""The store on real servers, with the real models unless a test takes them away."""

from dataclasses import replace
from datetime import UTC, datetime

import asyncpg
import pytest

from crosspoll_common.config import Config
from crosspoll_common.operations import rebuild, verify
from crosspoll_events.evidence import EvidenceWanted, Found, Inference
from crosspoll_events.knowledge import DocumentRemoved, NoteKept
from crosspoll_gateway import deletion, documents, retention
from crosspoll_gateway.access import Caller
from crosspoll_gateway.inbox import taken_in
from crosspoll_knowledge import embedding, local, vectors
from crosspoll_knowledge.rules import RULES
from crosspoll_knowledge.search import search
from crosspoll_knowledge.upkeep import Upkeep
from crosspoll_knowledge.wiring import service
from tests.support.servers import eventually, logged, running, tell

BOILER = "The boiler is serviced each October by Quillfeather."
DOG = "Our puppy needs her vaccinations in May."


def day(number):
    return datetime(2026, 3, number, tzinfo=UTC)


class Store:
    def __init__(self, resources, models):
        self.resources, self.models = resources, models

    async def add(self, name, text, user="ann", date=None):
        caller, url = Caller(user, False, self.resources), f"file:///{name}.md"
        return await documents.add(caller, url, text.encode(), published_at=date, local_only=None)

    async def tell(self, data):
        await taken_in(self.resources, "knowledge", "ann", await tell(self.resources, "ann", data))

    async def note(self, number, text, about=()):
        facts = {"title": "A meeting", "written_at": day(number), "about": about}
        await self.tell(NoteKept(document_id=f"note{number}", text=text, **facts))

    async def find(self, query, user="ann", **more):
        wanted = EvidenceWanted(user=user, query=query, **more)
        return await search(self.resources.postgres, self.models, wanted)

    async def texts(self, query, **more):
        return [each.text for each in (await self.find(query, **more)).evidence]

    async def log(self):
        batches = self.resources.log.read(["ev.>"], 0, await self.resources.log.last_sequence())
        return b"".join([record.body async for records in batches for record in records])

    async def equals_a_rebuild(self):
        return [report async for report in verify(RULES, self.resources)][-1]["equal"]


@pytest.fixture
async def store(resources, local_models):
    async with service(resources, local_models) as knowledge, running(knowledge, resources):
        yield Store(resources, local_models)


@pytest.fixture
def no_models(monkeypatch):
    def offline(*_, **__):
        raise OSError

    monkeypatch.setattr(embedding, "pretrained", offline)
    monkeypatch.setattr(local, "pretrained", offline)
    return local.Models(Config())


async def test_the_judge_tells_entailment_from_contradiction(local_models):
    claims = ("The boiler is never serviced, by anybody at all.", "The boiler is serviced.")
    no, yes = await local_models.entail([Inference(premise=BOILER, hypothesis=c) for c in claims])

    assert min(no.contradicts, yes.entails) > 0.5


async def test_only_ones_own_passages_are_found_and_none_from_after_the_date(store):
    await store.add("a", BOILER, date=day(1))
    await store.add("b", DOG, date=day(9))
    await store.add("c", "His dog gets its jabs in June.", user="bob")
    await store.add("d", "An undated dog.")

    assert (await store.texts("When does the dog get her shots?"))[0] == DOG
    assert "His dog gets its jabs in June." not in await store.texts("dog jabs June")
    assert await store.texts("dog", as_of=day(2)) == [BOILER]


async def test_the_latest_notes_about_a_meeting_come_first_whatever_their_words(store):
    await store.add("a", BOILER)
    for number in range(1, 5):
        await store.note(number, f"Point {number}.", about=("series:s",))
    await store.note(5, "Point 5.", about=("series:other",))

    found = (await store.find("boiler", about=("series:s",), limit=1)).evidence
    assert [(e.kind, e.text, e.pinned) for e in found] == [
        *(("note", f"Point {number}.", True) for number in (4, 3, 2)),
        ("document", BOILER, False),
    ]


async def test_without_models_words_still_find_it_and_meaning_does_later(
    resources, local_models, no_models
):
    store = Store(resources, no_models)
    async with service(resources, no_models) as knowledge, running(knowledge, resources):
        assert await store.find("anything") == Found()
        await store.add("a", DOG)
        found = await store.find("the puppy's o'vaccination & | ! \\ \0")
        assert ([e.text for e in found.evidence], len(found.failures)) == ([DOG], 2)
        assert found.evidence[0].relevance > 0

        store.models = local_models
        assert await store.texts("dog") == []
        await Upkeep(resources, local_models).catch_up()
        assert await eventually(lambda: store.texts("dog")) == [DOG]


async def test_another_models_vectors_are_replaced(store, monkeypatch):
    await store.add("a", DOG)
    monkeypatch.setattr(store.models._embedder._model, "name", "another")
    assert (await store.texts("puppy"), await store.texts("dog")) == ([DOG], [])

    config = store.resources.config.model_copy(update={"embedding_model": "another"})
    await Upkeep(replace(store.resources, config=config), store.models).catch_up()
    assert await eventually(lambda: store.texts("dog")) == [DOG]


async def test_a_large_store_gets_an_index_and_a_rebuild_loses_nothing(store, monkeypatch):
    monkeypatch.setattr(vectors, "COMPARED_ONE_BY_ONE", 1)
    pool, upkeep = store.resources.postgres, Upkeep(store.resources, store.models)
    await store.add("a", BOILER)
    await store.add("b", DOG)
    async for _ in rebuild(RULES, store.resources):
        pass
    await upkeep.catch_up()

    assert await pool.fetchval("SELECT to_regclass('knowledge.passages_nearest_own_384')")
    assert (await store.texts("dog"))[0] == DOG


async def test_a_role_that_may_not_create_pgvector_still_searches_by_words(store, servers):
    await store.add("a", DOG)
    await store.resources.postgres.execute(
        """
        DROP EXTENSION IF EXISTS vector CASCADE; DROP ROLE IF EXISTS humble;
        CREATE ROLE humble IN ROLE pg_read_all_data
        """
    )
    url = servers.addresses.postgres_url
    async with asyncpg.create_pool(url, min_size=0, server_settings={"role": "humble"}) as pool:
        found = await search(pool, store.models, EvidenceWanted(user="ann", query="puppy"))

    assert [each.text for each in found.evidence] == [DOG]
    assert "CREATE EXTENSION" in found.failures[0].problem


async def test_replaced_and_removed_text_leaves_the_log_even_if_a_sweep_dies(store, monkeypatch):
    monkeypatch.setattr(retention, "SERVICES", ["knowledge"])
    resources, log = store.resources, store.resources.log
    await store.add("a", BOILER)
    assert (await store.add("a", DOG)).outcome == "updated"
    await store.note(1, "Ask about the marmalade.")
    await store.tell(DocumentRemoved(document_id="note1", edition="note1"))
    erase, survived = log.erase, []

    async def erase_one_and_die(sequence):
        await erase(sequence)
        raise ConnectionError

    with monkeypatch.context() as crashing:
        crashing.setattr(log, "erase", erase_one_and_die)
        for _ in range(2):
            with pytest.raises(ConnectionError):
                await deletion.sweep(resources)
            survived.append(await store.equals_a_rebuild())

    assert await deletion.sweep(resources)
    assert [word in await store.log() for word in (b"Quill", b"marmalade", b"puppy")] == [0, 0, 1]
    assert not await logged(resources, DocumentRemoved)
    assert not await resources.documents.listing()
    assert [*survived, await store.equals_a_rebuild()] == [True] * 3
    assert await store.texts("boiler") == [DOG]


async def test_nothing_is_erased_until_every_service_has_saved_its_state(store, monkeypatch):
    monkeypatch.setattr(retention, "SNAPSHOT_PATIENCE_SECONDS", 0.2)
    await store.note(1, "Ask about the marmalade.")
    await store.tell(DocumentRemoved(document_id="note1", edition="note1"))

    assert not await deletion.sweep(store.resources)
    assert await logged(store.resources, NoteKept)
