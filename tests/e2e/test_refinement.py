"""Preference data and a served twin, on a real stack."""

import asyncio
import hashlib
import json
from contextlib import contextmanager, suppress
from datetime import timedelta
from threading import Thread

import nats
import pytest

from crosspoll_cli import twin_serving
from crosspoll_cli.process import url_of
from crosspoll_cli.stack import saved_addresses
from crosspoll_client import ClientError
from crosspoll_client.observations import SignalReport
from crosspoll_client.refinement import TwinEndpoint
from crosspoll_common import clock
from crosspoll_common.documents import Documents
from crosspoll_common.host import listen_on
from crosspoll_common.records import Outgoing
from crosspoll_events.envelope import new_input
from crosspoll_events.refinement import BatchOptions
from crosspoll_events.training import ADAPTERS, TrainingRequested
from tests.e2e.test_operating import publish
from tests.e2e.test_twin import answer
from tests.support.answering import UNHURRIED, sent
from tests.support.stack import wait_for
from tests.support.twins import Parrot
from tests.unit.exporter.samples import feedback, trained

TOKEN = "a-token-for-this-test"


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def signal(person, text, source="building"):
    person.client.push(SignalReport(name=text.split()[0], text=text), source=source)


def framed(stack, person, text):
    wait_for(lambda: text in str(stack.events("frame_built", user=person.name)))


def log(stack, person, data, age=timedelta(0)):
    event = Outgoing.of(new_input(data, user=person.name, time=clock.now() - age, source="test"))
    publish(stack, event.subject, event.body)


def in_the_store(stack, work):
    async def run():
        client = await nats.connect(saved_addresses(stack.folder).nats_url)
        try:
            return await work(await Documents.open(client.jetstream(), 1))
        finally:
            await client.close()

    return asyncio.run(run())


def kinds_stored(stack, person):
    return [s.kind for s in in_the_store(stack, Documents.listing) if s.user == person.name]


def promote(stack, person, weights):
    """A disabled user has no jobs, so this result is the run's first."""
    adapter = in_the_store(stack, lambda store: store.put(person.name, ADAPTERS, weights))
    with stack.client() as owner:
        owner.disable_user(person.name)
        log(stack, person, TrainingRequested())
        [queued] = wait_for(lambda: stack.events("training_queued", user=person.name))
        log(stack, person, trained(queued["id"], adapter))
        owner.enable_user(person.name)
    return wait_for(lambda: person.client.twin().current).adapter


@contextmanager
def serving(person, twin):
    """`twin serve`, with a stand-in for the model."""
    loop = asyncio.new_event_loop()

    def run():
        with suppress(asyncio.CancelledError):
            loop.run_until_complete(task)

    with listen_on("127.0.0.1", 0) as listener:
        url = f"{url_of(listener)}/v1"
        server = twin_serving.TwinServer(person.client, url, TOKEN, lambda *_: twin)
        task, thread = loop.create_task(server.run(listener)), Thread(target=run)
        thread.start()
        try:
            wait_for(lambda: person.client.twin().served_at == url)
            yield thread
        finally:
            loop.call_soon_threadsafe(task.cancel)
            thread.join()
            loop.close()


def test_an_export_holds_the_answer_just_given_and_no_local_only_source(stack, me, tmp_path):
    me.client.change_settings(UNHURRIED | {"feedback.dpo_export_threshold": 2})
    me.client.add_push_source("diary", local_only=True)
    signal(me, "A secret", "diary")
    signal(me, "Lift is broken")
    framed(stack, me, "Lift is broken")
    late, good, wordy = (sent(me.client, text) for text in ("Eat.", "Walk.", "Kindly use stairs."))
    me.client.answer(late, "dismiss", reason="bad_timing")
    me.client.answer(good, "accept")
    me.client.answer(wordy, "edit", text="Stairs → today")

    assert me.client.make_batch().edit_pairs == 1
    stack.run("export", "dpo", "--out", tmp_path / "dpo.jsonl", **me.env)
    stack.run("export", "kto", "--out", tmp_path / "kto.jsonl", "--with-local-only", **me.env)

    [pair], [outcome] = lines_of(tmp_path / "dpo.jsonl"), lines_of(tmp_path / "kto.jsonl")
    assert (pair["chosen"], pair["rejected"]) == ("Stairs → today", "Kindly use stairs.")
    assert ("Lift is broken" in pair["prompt"], "secret" in pair["prompt"]) == (True, False)
    assert (outcome["completion"], outcome["label"]) == ("Walk.", True)
    assert "secret" in outcome["prompt"]

    [batch] = wait_for(me.client.batches)
    stack.run("export", "batch", batch.id[:8], "--out", tmp_path / "batch", **me.env)
    for file in json.loads((tmp_path / "batch/manifest.json").read_text())["files"]:
        content = (tmp_path / "batch" / file["name"]).read_bytes()
        assert hashlib.sha256(content).hexdigest() == file["sha256"]
    assert (batch.answers, batch.desirable, batch.edit_pairs) == (1, 1, 0)

    [building] = [source for source in me.client.sources() if source.label == "building"]
    me.client.share_source(building.id, local_only=True)
    assert me.client.make_batch().withheld == 2
    with pytest.raises(ClientError, match="became local-only"):
        list(me.client.batch_file(batch.id, "kto.jsonl"))


def test_batches_and_adapters_are_private_exported_expired_and_erased(stack, new_person):
    ana, ben = new_person(), new_person()
    ana.client.change_settings({"feedback.dpo_export_threshold": 1})
    log(stack, ana, feedback("a", "An old edit"), age=timedelta(days=40))
    [batch], adapter = wait_for(ana.client.batches), promote(stack, ana, b"weights")
    for ask in (
        lambda: list(ben.client.batch_file(batch.id, "dpo.jsonl")),
        lambda: ben.client.twin_adapter(adapter),
        lambda: ben.client.offer_twin(TwinEndpoint(adapter=adapter, url=stack.url, token=TOKEN)),
    ):
        with pytest.raises(ClientError, match=r"no such|not your"):
            ask()
    held = [line["upload"]["kind"] for line in ana.client.export() if "upload" in line]
    assert sorted(held) == ["adapters", "batches"]

    ana.client.change_settings({"retention.feedback_days": 30})
    ana.client.call("POST", "/retention")
    assert (kinds_stored(stack, ana), ana.client.batches()) == (["adapters"], [])
    assert ana.client.make_batch().answers == 0

    ana.client.erase(confirm=ana.name)
    wait_for(lambda: not kinds_stored(stack, ana))


def test_a_served_twin_is_asked_first_until_it_is_down_or_rolled_back(stack, me, monkeypatch):
    monkeypatch.setattr(twin_serving, "LOOK_EVERY_SECONDS", 0.05)
    adapter, twin = promote(stack, me, b"weights"), Parrot(answer("Take the stairs."))
    name = f"twin:{adapter[:12]}"
    with serving(me, twin) as server:
        assert [(m.model, m.problem) for m in me.client.check_models()] == [(name, None)]
        signal(me, "Lift is broken")
        [card] = wait_for(me.client.cards, patience=120)
        assert (card.prediction, card.metadata.model_id) == ("Take the stairs.", name)
        assert TOKEN not in str(stack.events(user=me.name))

        me.client.answer(card.id, "edit", text="Stairs.")
        batch = me.client.make_batch(BatchOptions(twin_form=True))
        line = json.loads(b"".join(me.client.batch_file(batch.id, "dpo-conversational.jsonl")))
        assert line["prompt"] == twin.asked[0].messages

        assert "no trained twin now" in stack.run("twin", "rollback", **me.env).stdout
        server.join()
    assert me.client.model().chain == ()
    me.client.call("POST", "/retention")
    assert "adapters" not in kinds_stored(stack, me)


def test_a_twin_that_is_down_leaves_the_call_to_the_other_models(stack, me, outside):
    with listen_on("127.0.0.1", 0) as gone:
        url = url_of(gone)
    adapter = promote(stack, me, b"weights")
    me.client.offer_twin(TwinEndpoint(adapter=adapter, url=url, token=TOKEN))
    outside.models.says = answer("Rest.")
    me.client.change_settings({"prediction.model": "ollama:llama3.2:3b"})

    signal(me, "Lift is broken")
    call = wait_for(lambda: me.client.model().last_call, patience=120)

    assert [attempt.outcome for attempt in call.attempts] == ["unavailable", "ok"]


def test_a_twin_is_offered_only_on_a_private_address_by_someone_who_may(new_person):
    for person, url, refusal in (
        (new_person(), "https://twin.example.com/v1", "must be private"),
        (new_person(operator=False), "http://127.0.0.1/v1", "allow_private_sources"),
    ):
        with pytest.raises(ClientError, match=refusal):
            person.client.offer_twin(TwinEndpoint(adapter="a" * 64, url=url, token=TOKEN))


def test_training_that_cannot_start_says_why(stack, me):
    failed = stack.run("twin", "train", check=False, **me.env)

    assert failed.returncode == 1
    assert me.client.twin().runs[0].detail in failed.stderr
    assert "too few pairs" in failed.stderr or "make install-train" in failed.stderr
