import pytest

from crosspoll_events.cards import CardClosed, CardWithdrawn, RedeliveryRequested
from crosspoll_events.verdicts import (
    CardApproved,
    PredictionHeld,
    PredictionSuppressed,
    ReviewScheduled,
    SafetyWoke,
)
from tests.support.predictions import (
    NOON,
    fact,
    made,
    noon_plus,
    reminder,
    revised,
    suggestion,
    withdrawn,
)
from tests.unit.safety.rails import published, rails, send, verdict_on, verdicts


@pytest.fixture
def busy():
    """A card has just gone, so the next must wait."""
    return send(rails(), fact("earlier"))


def test_predictions_that_come_together_go_one_at_a_time_best_first():
    ranked = [
        reminder("time-critical"),
        fact("certain", urgency="whenever"),
        suggestion("urgent", urgency="immediate", confidence=0.7),
        suggestion("confident", confidence=0.9),
        suggestion("fleeting", expires_at=noon_plus(hours=1)),
        suggestion("lasting"),
    ]
    safety = rails().when(made(*reversed(ranked)))
    for place, expected in enumerate(ranked):
        assert (safety.decisions[0].card_id, safety.now) == (
            expected.id,
            noon_plus(minutes=2 * place),
        )
        if safety.when(published(expected.id, safety.now)).due:
            safety.when_due()
    assert not safety.state.waiting


def test_reminders_that_coincide_are_one_interruption():
    safety = rails().when(made(reminder("a"), reminder("b")))
    card = safety.then(CardApproved)
    assert (card.card_id, card.predictions) == ("a", (reminder("a"), reminder("b")))
    assert len(safety.state.counters.sends) == 1


def test_what_is_held_merges_with_what_comes_meanwhile(busy):
    busy.when(made(reminder("a"))).after(seconds=30).when(made(reminder("b")))
    assert len(busy.when_due().then(CardApproved).predictions) == 2


def test_a_part_that_fails_a_gate_is_left_off_the_card():
    parts = suggestion("a", merge_key="k"), suggestion("b", merge_key="k", confidence=0.1)
    assert verdicts(rails().when(made(*parts))) == {"a": "approved", "b": "confidence"}


def test_an_approval_records_what_every_rail_said():
    card = rails().when(made(suggestion())).then(CardApproved)
    assert [check.rail for check in card.checks if check.passed and check.detail] == [
        "switched_off",
        "muted",
        "exact_rejection",
        "similar_rejection",
        "confidence",
        "meta_prediction",
        "oscillation",
        "quiet_hours",
        "daily_limit",
        "hourly_limit",
        "burst_limit",
        "min_interval",
    ]


@pytest.mark.parametrize(("useful_for", "valid_for"), [(900, 60), (10, 10)])
def test_an_approval_lasts_a_minute_at_most(useful_for, valid_for):
    safety = rails().when(made(fact(expires_at=noon_plus(seconds=useful_for))))
    assert safety.then(CardApproved).send_by == noon_plus(seconds=valid_for)


def test_a_hold_is_recorded_once_for_each_reason(busy):
    busy.when(made(fact())).then(PredictionHeld, ReviewScheduled)
    busy.after(seconds=5).when(SafetyWoke()).then(ReviewScheduled(at=noon_plus(minutes=2)))


def test_what_runs_out_while_it_waits_names_the_rail_that_held_it(busy):
    busy.when(made(fact(expires_at=noon_plus(minutes=1))))
    verdict = busy.when_due().then(PredictionSuppressed)
    assert verdict.reason == "min_interval"
    assert verdict.explanation == "cards are 120 seconds apart, and then it was too late"


def test_what_arrives_too_late_is_recorded_as_missed():
    assert verdict_on(rails(), reminder(expires_at=NOON)) == "missed"


def test_a_flood_of_suggestions_keeps_the_best_hundred_and_every_fact():
    flood = [suggestion(f"s{n}", confidence=0.99 - n / 1000) for n in range(101)]
    assert verdicts(rails().when(made(*flood)))["s100"] == "too_many_waiting"
    deadlines = [fact(f"f{n}") for n in range(101)]
    assert "too_many_waiting" not in verdicts(rails().when(made(*deadlines))).values()


def test_a_prediction_withdrawn_while_it_waits_is_never_sent(busy):
    assert verdicts(busy.when(made(fact()), withdrawn(fact()))) == {"a": "withdrawn"}
    assert busy.due is None
    busy.when(withdrawn(fact())).then_nothing()


def test_a_prediction_revised_while_it_waits_goes_as_revised(busy):
    busy.when(made(fact()), revised(fact(), title="New room")).after(minutes=2)
    assert busy.when_due().then(CardApproved).predictions[0].title == "New room"


def test_a_redelivery_meets_the_same_rails(busy):
    busy.when(RedeliveryRequested(prediction=fact("earlier"), attempt=2))
    assert busy.then(PredictionHeld, ReviewScheduled).attempt == 2
    assert busy.when_due().then(CardApproved).attempt == 2
    assert len(busy.state.counters.sends) == 2


@pytest.mark.parametrize(
    "ending",
    [CardWithdrawn(card_id="a"), CardClosed(card_id="a", predictions=(), outcome="accepted")],
)
def test_a_card_that_ends_stops_waiting_for_redelivery(busy, ending):
    busy.when(RedeliveryRequested(prediction=fact(), attempt=2), ending)
    assert busy.due is None
