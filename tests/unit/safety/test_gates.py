import pytest

from crosspoll_events.predictions import Action, ScoreTerms
from crosspoll_events.verdicts import CardApproved, PredictionSuppressed, TopicMuted, TopicUnmuted
from tests.support.predictions import fact, made, noon_plus, reminder, suggestion
from tests.unit.safety.rails import (
    acceptance,
    feedback,
    rails,
    rejection,
    send,
    verdict_on,
    verdicts,
)

FROM_A_MODEL = ScoreTerms(model_confidence=0.9)


def on_topic(name, build=suggestion):
    return build(name, topic_key="gym", expires_at=noon_plus(days=400))


@pytest.mark.parametrize(
    ("confidence", "action", "tier"),
    [
        (0.70, "notify", "subtle_suggestion"),
        (0.849, "notify", "subtle_suggestion"),
        (0.85, "notify", "prominent_card"),
        (0.949, "execute", "prominent_card"),
        (0.95, "execute", "auto_execute"),
        (1.0, "notify", "prominent_card"),
    ],
)
def test_confidence_decides_the_tier(confidence, action, tier):
    guess = suggestion(confidence=confidence, action=Action(type=action))
    assert rails().when(made(guess)).then(CardApproved).tier == tier


def test_a_guess_under_the_gate_is_suppressed_with_the_figures():
    verdict = rails().when(made(suggestion(confidence=0.69))).then(PredictionSuppressed)
    assert verdict.reason == "confidence"
    assert verdict.explanation == "its confidence, 0.69, is under 0.70"


def test_the_gate_is_a_setting_that_facts_need_not_pass():
    safety = rails(prediction={"min_confidence": 0.9})
    assert verdict_on(safety, suggestion("s", confidence=0.85)) == "confidence"
    assert verdict_on(safety, fact("f", confidence=0.1)) == "approved"


@pytest.mark.parametrize(("probability", "verdict"), [(0.69, "confidence"), (0.7, "approved")])
def test_a_routines_own_probability_must_pass_the_gate_too(probability, verdict):
    routine = suggestion(confidence=0.9, terms=ScoreTerms(pattern_confidence=probability))
    assert verdict_on(rails(), routine) == verdict


def test_nothing_goes_while_crosspoll_is_switched_off():
    assert verdict_on(rails(enabled=False), reminder()) == "switched_off"


@pytest.mark.parametrize(("build", "days"), [(suggestion, 365), (fact, 5)])
def test_a_dismissed_occurrence_never_returns_whatever_the_reason(build, days):
    safety = rails(feedback(build("a"), "rejected", "none", "bad_timing")).after(days=days)
    safety.when(rejection(suggestion("other")))
    again = build("b", occurrence_key="occurrence:a", expires_at=noon_plus(days=400))
    assert verdict_on(safety, again) == "exact_rejection"


@pytest.mark.parametrize(
    ("terms", "verdict"), [(FROM_A_MODEL, "exact_rejection"), (ScoreTerms(), "approved")]
)
def test_a_models_dismissed_words_never_return_but_a_rules_do(terms, verdict):
    safety = rails(rejection(suggestion("a", prediction="Time for a walk?", terms=terms)))
    assert (
        verdict_on(safety, suggestion("b", prediction="time for  a WALK?", terms=terms)) == verdict
    )


@pytest.mark.parametrize("build", [suggestion, fact])
def test_a_rejection_cools_its_topic_for_72_hours_and_no_other(build):
    safety = rails(rejection(on_topic("a", build), "not_relevant")).after(hours=72, seconds=-1)
    assert verdict_on(safety, on_topic("b", build)) == "similar_rejection"
    assert verdict_on(safety.after(seconds=1), on_topic("c", build)) == "approved"
    assert verdict_on(rails(rejection(on_topic("a"))), build("elsewhere")) == "approved"


def test_a_dismissal_that_is_no_evidence_leaves_the_topic_alone():
    safety = rails(feedback(on_topic("a"), "rejected", "none", "already_done"))
    assert verdict_on(safety, on_topic("b")) == "approved"


def test_the_cool_down_is_a_setting():
    safety = rails(rejection(on_topic("a")), safety={"rejection_cooldown_hours": 1})
    assert verdict_on(safety.after(hours=1), on_topic("b")) == "approved"


def test_a_rejection_stops_what_was_already_waiting_on_that_topic():
    safety = send(rails(), on_topic("a")).when(made(on_topic("b")), rejection(on_topic("a")))
    assert verdicts(safety.when_due()) == {"b": "similar_rejection"}


def test_never_again_mutes_the_topic_for_good_and_once():
    safety = rails().when(rejection(on_topic("a", reminder), "never_again"))
    safety.then(TopicMuted(topic_key="gym", title="Title a"))
    safety.when(rejection(on_topic("b", reminder), "never_again")).then_nothing()
    assert verdict_on(safety.after(days=365), on_topic("c", reminder)) == "muted"


def test_undoing_a_mute_lifts_its_cool_down_and_its_part_in_oscillation():
    safety = rails(rejection(on_topic("a")), rejection(on_topic("b"), "never_again"))
    safety.when(TopicUnmuted(topic_key="gym"))
    assert verdict_on(safety, on_topic("c")) == "approved"


@pytest.mark.parametrize(
    "text",
    [
        "You should check your predictions",
        "You have 3 pending predictions.",
        "Review the latest predictions",
        "Check your predictions for today",
        "Was my last prediction wrong? My last prediction was a guess.",
        "Crosspoll's suggestions are piling up",
        "Dismiss old Cross-Pollination cards",
    ],
)
def test_a_prediction_about_predictions_is_blocked(text):
    assert verdict_on(rails(), suggestion(prediction=text)) == "meta_prediction"
    assert verdict_on(rails(), suggestion(title=text)) == "meta_prediction"


@pytest.mark.parametrize(
    "text",
    [
        "Your weather predictions say rain at five",
        "Your prediction model has finished training",
        "Check the prediction market before it closes",
        "Review the predictions for Q3 revenue",
        "Send in your predictions on the cup final",
        "Your prediction-service deploy failed",
        "Cross-pollination of the apple trees starts this week",
    ],
)
def test_other_peoples_predictions_are_no_loop(text):
    assert verdict_on(rails(), suggestion(prediction=text)) == "approved"


def test_a_meeting_may_be_called_anything():
    assert verdict_on(rails(), reminder(title="Review our predictions")) == "approved"


@pytest.mark.parametrize(
    ("build", "answers_since", "days", "verdict"),
    [
        (suggestion, 7, 4, "oscillation"),
        (suggestion, 8, 4, "approved"),
        (suggestion, 0, 30, "approved"),
        (fact, 0, 4, "approved"),
    ],
)
def test_a_topic_rejected_twice_in_ten_answers_rests(build, answers_since, days, verdict):
    circle = [rejection(on_topic("a")), rejection(suggestion("b")), rejection(on_topic("c"))]
    since = [acceptance(suggestion(f"s{number}")) for number in range(answers_since)]
    assert verdict_on(rails(*circle, *since).after(days=days), on_topic("d", build)) == verdict


def test_a_topic_that_is_welcome_every_day_is_not_oscillating():
    safety = rails(*(acceptance(on_topic(f"day {number}")) for number in range(10)))
    assert verdict_on(safety, on_topic("today")) == "approved"
