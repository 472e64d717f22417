"""Preference data and adapters, on a real stack."""

import hashlib
import json
from datetime import timedelta

import pytest

from crosspoll_client import ClientError
from crosspoll_client.observations import SignalReport
from crosspoll_client.refinement import TwinEndpoint
from tests.support.answering import UNHURRIED, sent
from tests.support.manual import samples
from tests.support.stack import wait_for
from tests.support.twins import TOKEN, kinds_stored, log, promote
from tests.unit.exporter.samples import feedback


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def signal(person, text, source="building"):
    person.client.push(SignalReport(name=text.split()[0], text=text), source=source)


def framed(stack, person, text):
    wait_for(lambda: text in str(stack.events("frame_built", user=person.name)))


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

    program = {"client": me.client}
    exec(samples("preference-data.md")[0], program)
    assert json.loads(program["pairs"])["metadata"]["kind"] == "edit"
    stack.run("export", "dpo", "--out", tmp_path / "dpo.jsonl", **me.env)
    stack.run("export", "kto", "--out", tmp_path / "kto.jsonl", "--with-local-only", **me.env)

    [pair], [outcome] = lines_of(tmp_path / "dpo.jsonl"), lines_of(tmp_path / "kto.jsonl")
    printed = stack.run("export", "dpo", "--out", "-", **me.env)
    assert (json.loads(printed.stdout), "Wrote 1 pair" in printed.stderr) == (pair, True)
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
