"""status, parked, replay, events and doctor, as an operator uses them."""

import asyncio
import json

import asyncpg
import nats

from crosspoll_cli.stack import saved_addresses
from crosspoll_client import Proposal
from crosspoll_common.service import SERVICES
from crosspoll_events.subjects import event_subject
from tests.support.feeds import Feed
from tests.support.stack import COMMAND, Running, wait_for


def publish(stack, subject, body):
    async def send():
        client = await nats.connect(saved_addresses(stack.folder).nats_url)
        ack = await client.jetstream().publish(subject, body)
        await client.close()
        return ack.seq

    return asyncio.run(send())


def execute(stack, statement):
    async def run():
        connection = await asyncpg.connect(saved_addresses(stack.folder).postgres_url)
        await connection.execute(statement)
        await connection.close()

    asyncio.run(run())


def delivered(client, key, **more):
    card_id = client.propose(Proposal(key=key, text=key, **more))
    wait_for(lambda: card_id in {card.id for card in client.cards()})
    return card_id


def test_a_bad_event_is_listed_retried_and_skipped(stack, me):
    sequence = publish(stack, event_subject(me.name, "prediction_proposed"), b"{not an event")
    me.client.propose(Proposal(key="behind", text="Behind it"))
    [parked] = wait_for(lambda: stack.json("parked", "list"))
    assert (parked["service"], parked["user"], parked["sequence"]) == (
        "predictor",
        me.name,
        sequence,
    )
    assert "parked list" in stack.run("doctor", check=False).stdout
    assert "unreadable" in stack.events(user=me.name, after=sequence - 1)[0]

    assert "parked again" in stack.run("parked", "retry", check=False).stderr
    assert me.client.cards() == []
    stack.run("parked", "skip", sequence)
    assert [card.prediction for card in wait_for(me.client.cards)] == ["Behind it"]
    assert "Nothing like that" in stack.run("parked", "skip", sequence, check=False).stderr
    stack.run("replay", "--verify")


def test_verify_fails_on_a_changed_row_and_a_rebuild_mends_it_without_a_sound(stack, me):
    card_id = delivered(me.client, "Stretch")
    execute(stack, f"UPDATE router.cards SET stage = 'accepted' WHERE id = '{card_id}'")
    failed = stack.run("replay", "--verify", check=False)
    assert (failed.returncode, card_id in failed.stdout) == (1, True)

    before = stack.events(user=me.name)
    assert [result["service"] for result in stack.json("replay", "--rebuild")] == list(SERVICES)
    assert me.client.card(card_id).status == "delivered"
    assert stack.events(user=me.name) == before
    stack.run("replay", "--verify", "router")
    delivered(me.client, "Still working")


def test_status_shows_the_lag_of_a_service_that_is_held_up(stack, me):
    def predictor():
        return next(s for s in stack.json("status")["services"] if s["name"] == "predictor")

    def lease(owner, expiry):
        change = f"owner = {owner}, tenure = NULL, expires_at = {expiry}"
        execute(stack, f"UPDATE predictor.partitions SET {change}")

    lease("'frozen'", "now() + interval '1 hour'")
    try:
        for key in "abc":
            me.client.propose(Proposal(key=key, text=key))
        held_up = predictor()
        assert held_up["replicas"] == ["frozen"]
        assert held_up["lagEvents"] >= 3
        assert held_up["lagSeconds"] > 0
    finally:
        lease("NULL", "'-infinity'")
    wait_for(lambda: len(me.client.cards()) == 3)
    wait_for(lambda: predictor()["lagEvents"] == 0)
    assert "predictor" in stack.run("status").stdout


def test_events_are_filtered_by_user_type_time_and_correlation(stack, me):
    def export(*options):
        lines = stack.run("events", "export", "--user", me.name, *options).stdout.splitlines()
        return [json.loads(line) for line in lines]

    first = delivered(me.client, "First")
    me.client.answer(first, "accept")
    wait_for(lambda: stack.events("feedback_recorded", user=me.name))
    delivered(me.client, "Second")
    one, two = export("--type", "prediction_proposed")
    assert export("--type", "prediction_proposed", "--since", two["time"]) == [two]
    assert export("--type", "prediction_proposed", "--until", two["time"]) == [one]
    chain = {event["type"] for event in export("--correlation", one["id"])}
    assert chain >= {"prediction_proposed", "card_approved", "card_answered", "feedback_recorded"}

    tail = stack.spawn(
        "events",
        "tail",
        "--json",
        "--user",
        me.name,
        "--since",
        two["time"],
        "--type",
        "card_approved",
    )
    try:
        delivered(me.client, "Third")
        wait_for(lambda: len(tail.lines) == 2)
    finally:
        tail.stop()
    assert [event["data"]["predictions"][0]["title"] for event in tail.json()] == [
        "Second",
        "Third",
    ]


def test_what_if_reports_cards_gained_and_lost_with_their_answers(stack, me, tmp_path):
    def what_if(config):
        return stack.json("replay", "--what-if", config, "--user", me.name)

    me.client.answer(delivered(me.client, "Sure", confidence=1), "dismiss", reason="bad_timing")
    me.client.answer(delivered(me.client, "Likely", confidence=0.75), "accept")
    me.client.propose(Proposal(key="doubt", text="Doubtful", confidence=0.2))
    wait_for(lambda: me.client.cards(held_back=True))
    wait_for(lambda: len(stack.events("feedback_recorded", user=me.name)) == 2)

    (tmp_path / "strict.yaml").write_text("crosspoll:\n  prediction:\n    min_confidence: 0.9\n")
    strict = what_if(tmp_path / "strict.yaml")
    assert [(c["prediction"], c["reason"], c["outcome"]) for c in strict["lost"]] == [
        ("Likely", "confidence", "accepted")
    ]
    assert (strict["predictions"], strict["delivered"], strict["gained"]) == (3, 2, [])
    lax = "prediction: {min_confidence: 0.2, weights: {model_confidence: 0}}"
    (tmp_path / "lax.yaml").write_text(lax)
    [gained] = what_if(tmp_path / "lax.yaml")["gained"]
    assert (gained["prediction"], gained["confidence"], gained["confidenceIf"]) == (
        "Doubtful",
        0.6,
        0.99,
    )
    assert (
        "1 accepted"
        in stack.run("replay", "--what-if", "safety.max_per_day=1", "--user", me.name).stdout
    )
    assert len(me.client.cards()) == 2


def test_doctor_passes_a_sound_stack_and_names_a_wrong_key_or_a_stopped_one(own_stack):
    with own_stack.client() as client:
        client.upload_source("todo.txt", b"(A) Send figures due:2099-01-01")
    assert "failure" not in {finding["level"] for finding in own_stack.json("doctor")}

    own_stack.stop()
    assert "crosspoll up" in own_stack.run("doctor", check=False).stdout
    (own_stack.folder / "secret.key").unlink()
    failed = own_stack.start().run("doctor", check=False)
    assert "secret.key is missing" in own_stack.up.lines[0]
    assert (failed.returncode, "another key" in failed.stdout) == (1, True)


def test_a_gateway_that_joins_the_local_stack_keeps_its_defaults(stack, me):
    before = me.client.settings()
    plain = {name: value for name, value in stack.env.items() if "__" not in name}
    replica = Running([COMMAND, "serve", "gateway", "--port", "0"], plain)
    replica.wait_for_line("ready http")
    assert replica.stop() == 0
    assert me.client.settings() == before


def test_a_mistake_gives_one_message_and_harms_no_file(stack, tmp_path):
    (tmp_path / "old.jsonl").write_text("kept")
    with Feed(b"<html>Welcome</html>") as stranger:
        elsewhere = {"CROSSPOLL_URL": stranger.url, "CROSSPOLL_TOKEN": "t"}
        for arguments, variables, cause in [
            (["events", "export", "--type", "nope", "--out", tmp_path / "old.jsonl"], {}, "nope"),
            (["events", "export", "--user", "nobody"], {}, "no user nobody"),
            (["backup", tmp_path], {}, "cannot be written"),
            (["user", "add", "Ada"], {}, "lower-case"),
            (["cards"], {"CROSSPOLL_TOKEN": "wrong"}, "CROSSPOLL_TOKEN"),
            (["cards"], elsewhere, "Is it a crosspoll gateway?"),
        ]:
            refusal = stack.run(*arguments, check=False, **variables)
            assert (refusal.returncode, refusal.stderr.count("\n")) == (1, 1)
            assert cause in refusal.stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old.jsonl", "kept")]
