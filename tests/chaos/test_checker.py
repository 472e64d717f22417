"""Each of the checker's rules, against a true history that has been doctored to break it."""

from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.actions import ActionRequested
from crosspoll_events.cards import (
    CardAnswered,
    CardClosed,
    CardSnoozed,
    Delivery,
    DeliveryRequested,
)
from crosspoll_events.envelope import Cause, encode, new_input
from crosspoll_events.feedback import FeedbackRecorded
from crosspoll_events.predictions import Prediction, PredictionProposed, PredictionsMade
from crosspoll_events.settings import SafetySettings, Settings
from crosspoll_events.verdicts import CardApproved, PredictionSuppressed
from tests.chaos import checker
from tests.chaos.cluster import Message
from tests.chaos.evidence import Input, Sent, Story, events_by_user

NOW = datetime(2027, 3, 1, 12, tzinfo=UTC)
LATER = NOW + timedelta(hours=1)
_places = count(1)


def given(data):
    return new_input(data, user="ana", time=NOW, source="gateway")


def decided(service, data):
    cause = Cause(id="cause", sequence=next(_places), index=1, count=1)
    return given(data).model_copy(update={"source": service, "cause": cause})


def prediction(key):
    return Prediction(
        id=key,
        timestamp=NOW,
        expires_at=LATER,
        title=key,
        prediction=key,
        confidence=0.8,
        urgency="soon",
        category="suggestion",
        rule="plugin",
        occurrence_key=f"plugin:{key}",
        topic_key=key,
    )


def reminder():
    made = prediction("c").model_copy(update={"rule": "meeting_soon", "title": "Review at 13:00"})
    return decided("predictor", PredictionsMade(predictions=[made]))


def approval(key, attempt=1):
    said = {"predictions": [prediction(key)], "tier": "subtle_suggestion", "checks": []}
    return decided("safety", CardApproved(card_id=key, attempt=attempt, send_by=LATER, **said))


def deliver(story, key, revision, kind="card", attempt=1):
    words = {"title": key, "body": key, "url": "", "answers": [], "based_on": []}
    delivery = Delivery(
        kind=kind,
        card_id=key,
        revision=revision,
        expires_at=LATER,
        confidence=0.8,
        tier="subtle_suggestion",
        **words,
    )
    request = DeliveryRequested(delivery=delivery, attempt=attempt, targets=[], send_by=LATER)
    story.log.append(decided("router", request))
    story.sent.append(Sent(NOW + timedelta(seconds=120 * len(story.sent)), delivery))
    story.received.append(delivery)


@pytest.fixture
def story():
    """Two proposals become cards, two minutes apart. The first is accepted."""
    story = Story(NOW, log=[given(SettingsChanged(settings=Settings()))])
    for key in "ab":
        story.acknowledged.append(Input("proposal", key))
        proposal = {"text": key, "urgency": "soon", "confidence": 0.8, "expires_at": LATER}
        story.log += [
            given(PredictionProposed(key=key, **proposal)),
            decided("predictor", PredictionsMade(predictions=[prediction(key)])),
            approval(key),
        ]
        deliver(story, key, 1)
    story.acknowledged.append(Input("accept", "a"))
    story.log.append(given(CardAnswered(card_id="a", answer="accept")))
    deliver(story, "a", 2, "withdraw")
    outcome = {"card_id": "a", "outcome": "accepted"}
    feedback = {"prediction": prediction("a"), "evidence": "wanted", "interaction_depth": 2}
    story.log += [
        decided("router", CardClosed(predictions=[prediction("a")], **outcome)),
        decided("feedback", FeedbackRecorded(**outcome, **feedback)),
    ]
    return story


def broken(story):
    return {violation.rule for violation in checker.check({"ana": story})}


def swap(story, event_type):
    first, second = (story.log.index(event) for event in story.events(event_type)[:2])
    story.log[first], story.log[second] = story.log[second], story.log[first]


def lose(story, event_type):
    story.log.remove(story.events(event_type)[-1])


def test_a_true_history_breaks_no_rule(story):
    assert broken(story) == set()


@pytest.mark.parametrize("event_type", ["prediction_proposed", "card_answered"])
def test_an_acknowledged_input_must_be_in_the_log(story, event_type):
    lose(story, event_type)
    assert "inputs_are_logged" in broken(story)


@pytest.mark.parametrize("lost", [Input("setting", "11"), Input.meeting("Review", LATER)])
def test_so_must_a_setting_and_a_meeting(story, lost):
    story.acknowledged.append(lost)
    assert "inputs_are_logged" in broken(story)


def test_inputs_must_be_logged_in_the_order_of_their_acknowledgement(story):
    story.acknowledged.reverse()
    assert broken(story) == {"inputs_keep_their_order"}


def test_a_service_must_log_its_decisions_in_order(story):
    swap(story, "card_approved")
    assert broken(story) == {"decisions_keep_their_order"}


def test_proposals_must_be_taken_in_the_logs_order(story):
    swap(story, "prediction_proposed")
    assert "decisions_keep_their_order" in broken(story)


def test_deliveries_must_be_published_in_the_order_of_their_requests(story):
    swap(story, "delivery_requested")
    assert "deliveries_keep_their_order" in broken(story)


@pytest.mark.parametrize("order", [(1, 0, 2), (0, 1, 1, 2)])
def test_a_device_must_get_each_delivery_once_and_in_order(story, order):
    story.received = [story.received[index] for index in order]
    assert broken(story) == {"deliveries_keep_their_order"}


@pytest.mark.parametrize(
    "event_type", ["predictions_made", "card_approved", "card_closed", "feedback_recorded"]
)
def test_nothing_may_be_decided_twice(story, event_type):
    first = story.events(event_type)[-1]
    story.log.append(decided(first.source, first.data))
    assert broken(story) == {"one_verdict"}


def test_what_was_approved_may_not_be_suppressed_too(story):
    refusal = PredictionSuppressed(prediction=prediction("b"), reason="muted", explanation="")
    story.log.append(decided("safety", refusal))
    assert broken(story) == {"one_verdict"}


def test_a_repeat_on_the_stream_counts_although_the_device_dropped_it(story):
    story.sent.append(story.sent[-1])
    assert broken(story) == {"one_card"}


@pytest.mark.parametrize("event_type", ["card_approved", "delivery_requested"])
def test_a_delivery_needs_an_approval_and_a_request(story, event_type):
    lose(story, event_type)
    assert "one_card" in broken(story)


def test_a_card_may_come_again_only_if_it_was_put_off(story):
    story.log.append(approval("b", attempt=2))
    deliver(story, "b", 2, attempt=2)
    assert broken(story) == {"one_card"}
    story.log.append(decided("router", CardSnoozed(card_id="b", until=NOW)))
    assert broken(story) == set()


@pytest.mark.parametrize(
    "limit",
    [{"max_per_day": 1}, {"max_per_hour": 1}, {"burst_limit": 1}, {"min_interval_sec": 121}],
    ids=str,
)
def test_no_limit_may_be_exceeded(story, limit):
    story.log[0] = given(SettingsChanged(settings=Settings(safety=SafetySettings(**limit))))
    assert broken(story) == {"limits_hold"}


def test_the_result_of_an_action_counts_against_no_limit(story):
    story.log[0] = given(SettingsChanged(settings=Settings(safety=SafetySettings(max_per_day=2))))
    result = prediction("c").model_copy(update={"occurrence_key": "result:a"})
    story.log.append(given(approval("c").data.model_copy(update={"predictions": [result]})))
    deliver(story, "c", 1)
    assert "limits_hold" in broken(story)
    story.log.append(given(ActionRequested(card_id="a", title="", command="", run_by=LATER)))
    assert "limits_hold" not in broken(story)


def test_a_refusal_that_no_client_would_retry_is_a_failure(story):
    story.errors.append("404: There is no such card.")
    assert broken(story) == {"no_undeserved_refusal"}


@pytest.mark.parametrize("event_type", ["predictions_made", "card_closed"])
def test_an_input_must_take_effect(story, event_type):
    lose(story, event_type)
    assert broken(story) == {"inputs_take_effect"}


def test_a_meeting_must_get_its_reminder(story):
    story.acknowledged.append(Input.meeting("Review", LATER))
    assert "inputs_take_effect" in broken(story)
    story.log.append(reminder())
    assert "inputs_take_effect" not in broken(story)


@pytest.mark.parametrize(
    "doctor",
    [
        lambda s: s.log.append(reminder()),
        lambda s: s.log.append(approval("c")),
        lambda s: (s.sent.pop(), s.received.pop()),
        lambda s: lose(s, "feedback_recorded"),
    ],
    ids=["no verdict", "no request", "no delivery", "no feedback"],
)
def test_no_step_may_be_left_undone(story, doctor):
    doctor(story)
    assert broken(story) == {"work_is_finished"}


@pytest.mark.parametrize("missed", [1, 2], ids=["a card", "a withdrawal"])
def test_a_device_must_end_up_showing_what_is_current(story, missed):
    del story.received[missed]
    assert broken(story) == {"the_device_is_current"}


def test_a_table_that_differs_from_the_log_is_a_failure():
    tables = [{"table": "states", "differing": 0}, {"table": "cards", "differing": 1}]
    report = {"service": "router", "tables": [table | {"examples": []} for table in tables]}
    assert [v.detail for v in checker.differences([report])] == ["cards: []"]


def test_only_an_exact_copy_of_an_event_is_overlooked():
    event = approval("a")
    other = event.model_copy(update={"time": LATER})
    bodies = [encode(event), b"spoilt", encode(event), encode(other)]
    messages = [Message(0, "ev.0.ana.card_approved", NOW, body) for body in bodies]
    assert [each.time for each in events_by_user(messages)["ana"]] == [NOW, LATER]
