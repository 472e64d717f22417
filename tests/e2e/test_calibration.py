"""Answers become figures and a refit, on a real stack."""

from crosspoll_client import Proposal
from tests.support.stack import wait_for


def answer(client, key, how):
    card_id = client.propose(Proposal(key=key, text=f"Card {key}"))
    wait_for(lambda: card_id in {card.id for card in client.cards()})
    client.answer(card_id, how)
    return card_id


def test_dismissals_are_counted_and_a_refit_that_proves_better_is_used(stack, me):
    client = me.client
    assert "nothing to measure" in stack.run("accuracy", **me.env).stdout
    client.change_settings({"feedback.calibration_recalc_interval": "2"})

    for key in "ab":
        answer(client, key, "dismiss")
    wait_for(lambda: client.accuracy().learning.is_challenged)
    for key in "cd":
        answer(client, key, "dismiss")
    [refit] = wait_for(lambda: client.accuracy().learning.refits)

    judged = refit.judgement
    assert (judged.adopted, judged.fitted_on, judged.judged_on) == (True, 2, 2)
    found = stack.json("accuracy", **me.env)
    assert found["overall"] == {"wanted": 0, "unwanted": 4, "ignored": 0, "acceptRate": 0}
    assert found["buckets"][-1]["calibrationError"] == 0.9
    assert "a refit was adopted" in stack.run("accuracy", **me.env).stdout

    card_id = client.propose(Proposal(key="e", text="Card e"))
    wait_for(lambda: client.cards(held_back=True))
    chain = client.why(card_id)
    assert (chain.score, chain.card.reason) == (0.9, "confidence")
    assert chain.card.confidence < 0.7
