"""The twin on a real stack, with real embeddings and a stand-in for the providers."""

import json

import pytest

from crosspoll_cli import twin_serving
from crosspoll_cli.process import url_of
from crosspoll_client import Proposal
from crosspoll_client.observations import SignalReport
from crosspoll_client.refinement import TwinEndpoint
from crosspoll_common.host import listen_on
from crosspoll_events.refinement import BatchOptions
from tests.support.models import error, prompt_of
from tests.support.stack import wait_for
from tests.support.twins import TOKEN, Parrot, kinds_stored, promote, serving


def answer(text):
    guess = {"prediction": text, "action_type": "suggest", "action": text, "reasoning": "It fits."}
    guess |= {"confidence": 0.9, "urgency": "soon", "category": "suggestion", "about": ""}
    return f"Here you are:\n```json\n{json.dumps({'predictions': [guess]})}\n```"


def change(person, text="The lift is out of order", source=None):
    person.client.push(SignalReport(name=source or "building", text=text), source=source)


def last_call(person):
    return wait_for(lambda: person.client.model().last_call)


@pytest.fixture
def models(outside):
    outside.models.requests.clear()
    outside.models.says = answer("Take the stairs.")
    return outside.models


def test_the_chain_falls_back_and_each_attempt_is_paid_for(stack, me, models):
    models.says = lambda r: error(529) if "anthropic" in r.path else answer("Take the stairs.")
    said = stack.run("settings", "set", "prediction.model=claude-haiku,gpt-6-luna", **me.env).stdout
    assert said.count("works (hosted") == 2
    assert models.calls == []

    change(me)
    [card] = wait_for(me.client.cards, patience=120)

    assert (card.prediction, card.metadata.model_id) == ("Take the stairs.", "openai:gpt-6-luna")
    assert [attempt.outcome for attempt in last_call(me).attempts] == ["unavailable", "ok"]
    assert 0 < card.cost.estimated_cost_usd == me.client.model().today.spent_usd
    order = [
        event["type"] for event in stack.events("spend_reserved", "spend_settled", user=me.name)
    ]
    assert order == ["spend_reserved", "spend_settled"] * 2
    assert "gpt-6-luna: ok" in stack.run("model", **me.env).stdout
    assert "prompt twin-3" in stack.run("why", card.id, **me.env).stdout


def test_a_rewording_of_a_rejected_card_is_caught_by_its_meaning(me, models):
    rejected = me.client.propose(Proposal(key="a", text="Book a table for dinner tonight."))
    wait_for(me.client.cards)
    me.client.answer(rejected, "dismiss", reason="not_relevant")
    wait_for(lambda: me.client.why(rejected).feedback)
    models.says = answer("You could book tonight's dinner table.")
    me.client.change_settings({"prediction.model": "claude-haiku"})

    change(me)
    [held] = wait_for(lambda: me.client.cards(held_back=True), patience=120)

    assert (held.reason, last_call(me).embedding_problem) == ("similar_wording", "")
    assert "by meaning" in held.explanation
    assert "Book a table" in prompt_of(models.calls[0])


def test_with_no_budget_only_a_free_model_is_called_and_it_alone_sees_what_is_local(me, models):
    me.client.add_push_source("diary", local_only=True)
    change(me, "A secret", source="diary")
    change(me)
    models.says = lambda r: answer("Rest.") if "ollama" in r.path else error(400)
    chain = "gpt-6-luna,claude-haiku-4-5,ollama:llama3.2:3b"
    me.client.change_settings({"prediction.model": chain, "safety.per_prediction_cap_usd": 0.004})

    outcomes = [attempt.outcome for attempt in last_call(me).attempts]

    assert outcomes == ["rejected", "over_budget", "ok"]
    hosted, local = map(prompt_of, models.calls)
    assert ("lift" in hosted, "secret" in hosted, "secret" in local) == (True, False, True)
    assert me.client.model().today.spent_usd == 0


def test_a_model_that_cannot_work_is_named_at_once_and_in_one_card(stack, me, models):
    me.client.change_settings({"prediction.model": "anthropic:claude-nonesuch"})
    assert stack.run("model", "check", check=False, **me.env).returncode == 1

    change(me)
    [card] = wait_for(me.client.cards)

    assert card.title == "The model has stopped"
    assert "claude-nonesuch" in card.prediction
    assert me.client.model().stopped_until


def test_a_model_for_questions_is_checked_too(me):
    me.client.change_settings({"research.model": "anthropic:claude-nonesuch"})

    [health] = me.client.check_models()

    assert health.model == "anthropic:claude-nonesuch"
    assert health.problem


def test_a_served_twin_is_asked_first_until_it_is_down_or_rolled_back(stack, me, monkeypatch):
    monkeypatch.setattr(twin_serving, "LOOK_EVERY_SECONDS", 0.05)
    adapter, twin = promote(stack, me, b"weights"), Parrot(answer("Take the stairs."))
    name = f"twin:{adapter[:12]}"
    with serving(me, twin) as server:
        assert [(m.model, m.problem) for m in me.client.check_models()] == [(name, None)]
        change(me)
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


def test_a_twin_that_is_down_leaves_the_call_to_the_other_models(stack, me, models):
    with listen_on("127.0.0.1", 0) as gone:
        url = url_of(gone)
    adapter = promote(stack, me, b"weights")
    me.client.offer_twin(TwinEndpoint(adapter=adapter, url=url, token=TOKEN))
    models.says = answer("Rest.")
    me.client.change_settings({"prediction.model": "ollama:llama3.2:3b"})

    change(me)
    call = last_call(me)

    assert [attempt.outcome for attempt in call.attempts] == ["unavailable", "ok"]
