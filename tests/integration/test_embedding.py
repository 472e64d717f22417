"""The knowledge service's look-up when its model cannot be had. The twin's tests use a real one."""

import asyncio

import pytest

from crosspoll_common import providers
from crosspoll_common.errors import Problem
from crosspoll_common.lookups import look_up, serve
from crosspoll_events.embeddings import Embedding, Embeddings, TextsToEmbed
from crosspoll_knowledge import models
from crosspoll_knowledge.models import LazyModel


async def test_a_failed_download_is_told_to_the_asker_and_tried_again_later(resources, monkeypatch):
    tries = []

    def load(name):
        tries.append(name)
        if len(tries) == 1:
            raise OSError("no network")
        return Embedding.of(name, [1, 0])

    async def embed(_):
        return Embeddings(embeddings=(await model.get(),))

    async def ask():
        question = TextsToEmbed(texts=("a",))
        return await look_up(client, "embed", question, Embeddings, seconds=30, of="knowledge")

    model, client = LazyModel("tiny", load), resources.log.nats
    with pytest.raises(Problem, match="knowledge service did not answer"):
        await ask()
    serving = asyncio.create_task(serve(client, "embed", TextsToEmbed, embed))
    await asyncio.sleep(0)
    assert tries == []

    for _ in range(2):
        with pytest.raises(Problem, match="tiny cannot be downloaded"):
            await ask()
    assert (len(tries), models.LOADED.labels("tiny")._value.get()) == (1, 0)
    assert providers.latest()["localModels"]["tiny"] == "not_loaded"

    monkeypatch.setattr(model, "_retry_at", 0)
    assert (await ask()).embeddings[0].model == "tiny"
    assert providers.latest()["localModels"]["tiny"] == "ok"
    serving.cancel()


def test_a_packed_vector_keeps_its_direction_and_is_compared_only_within_its_model():
    first, second = Embedding.of("a", [0.3, -0.4, 0]), Embedding.of("a", [0.6, 0, 0.8])

    assert first.cosine(second) == pytest.approx(0.36, abs=0.01)
    assert first.cosine(Embedding.of("b", [0.3, -0.4, 0])) is None


async def test_a_model_that_is_turned_off_is_never_loaded():
    loads = []
    with pytest.raises(Problem, match="turned off"):
        await LazyModel("off", loads.append).get()
    assert loads == []
