import pytest

from crosspoll_common.testing import given
from crosspoll_events.cards import CardClosed, CardQuestioned, CardSeen, CardSnoozed
from crosspoll_events.feedback import FeedbackRecorded
from crosspoll_feedback.rules import RULES
from tests.support.predictions import NOON, fact, noon_plus, suggestion
from tests.unit.safety.rails import published

SEEN, QUESTIONED = CardSeen(card_id="a"), CardQuestioned(card_id="a")
SNOOZED = CardSnoozed(card_id="a", until=noon_plus(minutes=10))


def closed(outcome, *predictions, delivered_at=NOON, **fields):
    parts = predictions or (suggestion(),)
    return CardClosed(
        card_id="a", predictions=parts, outcome=outcome, delivered_at=delivered_at, **fields
    )


def after(*past):
    return given(RULES, *past, now=NOON)


@pytest.mark.parametrize(
    ("outcome", "reason", "of_a_suggestion", "of_a_fact"),
    [
        ("accepted", None, "wanted", "wanted"),
        ("modified", None, "wanted", "wanted"),
        ("rejected", None, "unwanted", "none"),
        ("rejected", "wrong_info", "unwanted", "none"),
        ("rejected", "not_relevant", "unwanted", "unwanted"),
        ("rejected", "too_obvious", "unwanted", "unwanted"),
        ("rejected", "never_again", "unwanted", "unwanted"),
        ("rejected", "bad_timing", "none", "none"),
        ("rejected", "already_done", "none", "none"),
        ("expired", None, "ignored", "none"),
        ("auto_executed", None, "none", "none"),
    ],
)
def test_what_an_outcome_is_evidence_of(outcome, reason, of_a_suggestion, of_a_fact):
    for prediction, evidence in ((suggestion(), of_a_suggestion), (fact(), of_a_fact)):
        record = after(SEEN).when(closed(outcome, prediction, reason=reason)).then(FeedbackRecorded)
        assert (record.outcome, record.rejection_reason) == (outcome, reason)
        assert record.evidence == evidence


def test_an_edit_is_recorded_with_its_text_and_how_long_it_took():
    after().after(seconds=4.5).when(closed("modified", text="Shorter.")).then(
        FeedbackRecorded(
            card_id="a",
            prediction=suggestion(),
            outcome="modified",
            modification="Shorter.",
            evidence="wanted",
            response_time_ms=4500,
            interaction_depth=3,
        )
    )


def test_a_suggestion_that_nobody_saw_was_not_ignored():
    record = after().when(closed("expired")).then(FeedbackRecorded)
    assert (record.evidence, record.response_time_ms) == ("none", None)


def test_a_card_that_expired_unsent_has_no_feedback():
    after().when(closed("expired", delivered_at=None)).then_nothing()


@pytest.mark.parametrize(
    ("signs", "outcome", "depth"),
    [
        ([], "expired", 0),
        ([SEEN, SEEN], "expired", 1),
        ([QUESTIONED], "expired", 2),
        ([], "rejected", 2),
        ([SNOOZED, SNOOZED], "accepted", 3),
        ([SEEN, QUESTIONED, SNOOZED], "modified", 5),
    ],
)
def test_each_kind_of_engagement_deepens_the_interaction_once(signs, outcome, depth):
    assert after(*signs).when(closed(outcome)).then(FeedbackRecorded).interaction_depth == depth


@pytest.mark.parametrize(
    ("past", "response_time_ms"),
    [([published("a", noon_plus(seconds=-1))], 1000), ([], None)],
)
def test_an_answer_that_overtook_the_delivery_is_timed_only_if_that_is_known(
    past, response_time_ms
):
    record = after(*past).when(closed("accepted", delivered_at=None)).then(FeedbackRecorded)
    assert record.response_time_ms == response_time_ms


def test_a_clock_set_back_gives_no_negative_response_time():
    record = after().after(hours=-1).when(closed("accepted")).then(FeedbackRecorded)
    assert record.response_time_ms == 0


@pytest.mark.parametrize(
    ("first", "second"),
    [("accepted",) * 2, ("accepted", "rejected"), ("rejected", "expired"), ("expired",) * 2],
)
def test_an_outcome_is_recorded_once(first, second):
    after(closed(first)).when(closed(second)).then_nothing()


def test_a_late_answer_follows_the_expiry():
    record = after(closed("expired")).when(closed("accepted")).then(FeedbackRecorded)
    assert record.evidence == "wanted"


def test_never_again_on_a_merged_card_is_about_its_first_part():
    records = after().when(closed("rejected", fact("a"), fact("b"), reason="never_again")).decisions
    assert [(each.rejection_reason, each.evidence) for each in records] == [
        ("never_again", "unwanted"),
        (None, "none"),
    ]
    assert [each.parts_to_come for each in records] == [1, 0]


@pytest.mark.parametrize("reason", ["bad_timing", "already_done"])
def test_a_blameless_dismissal_blames_no_part_of_a_merged_card(reason):
    scenario = after().when(closed("rejected", suggestion("a"), suggestion("b"), reason=reason))
    assert [each.evidence for each in scenario.decisions] == ["none", "none"]


def test_old_cards_are_forgotten():
    assert list(after(SEEN).after(days=9).when(CardSeen(card_id="b")).state.cards) == ["b"]
