"""Drives the safety rules alone, standing in for the router and the feedback service."""

from crosspoll_common.testing import given
from crosspoll_events.cards import DeliveryLapsed, DeliveryPublished
from crosspoll_events.feedback import FeedbackRecorded
from crosspoll_events.verdicts import CardApproved
from crosspoll_safety.rules import RULES
from tests.support.predictions import NOON, made, settings

UNSPACED = {"min_interval_sec": 0, "burst_limit": 1000}


def rails(*past, now=NOON, **sections):
    return given(RULES, settings(**sections), *past, now=now)


def published(card_id, at, **fields):
    about = {"request_id": "request", "card_id": card_id, "attempt": 1, "kind": "card"}
    return DeliveryPublished(**about | fields, at=at)


def lapsed(card_id):
    return DeliveryLapsed(request_id="request", card_id=card_id, attempt=1, kind="card")


def send(scenario, *predictions):
    """Each is approved, and goes at once."""
    for prediction in predictions:
        scenario.when(made(prediction)).then(CardApproved)
        scenario.when(published(prediction.id, scenario.now))
    return scenario


def verdicts(scenario):
    """What was just decided: `approved`, or the reason why not, by prediction."""
    found = {}
    for decision in scenario.decisions:
        if isinstance(decision, CardApproved):
            found |= {prediction.id: "approved" for prediction in decision.predictions}
        elif hasattr(decision, "reason"):
            found[decision.prediction.id] = decision.reason
    return found


def verdict_on(scenario, prediction):
    return verdicts(scenario.when(made(prediction)))[prediction.id]


def feedback(prediction, outcome, evidence, reason=None):
    return FeedbackRecorded(
        card_id=prediction.id,
        prediction=prediction,
        outcome=outcome,
        evidence=evidence,
        rejection_reason=reason,
        interaction_depth=2,
    )


def rejection(prediction, reason=None):
    return feedback(prediction, "rejected", "unwanted", reason)


def acceptance(prediction):
    return feedback(prediction, "accepted", "wanted")
