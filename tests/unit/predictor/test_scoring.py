import pytest

from crosspoll_events.calibration import score
from crosspoll_events.predictions import PredictionProposed, ScoreTerms, proposal_id
from crosspoll_events.settings import ScoreWeights
from crosspoll_predictor import Candidate
from crosspoll_predictor.builtin.meetings import meeting_soon
from tests.unit.collector.samples import at, event
from tests.unit.predictor.samples import made, predictor, see


def proposal(key="build-1", **fields):
    usual = {"text": "The build failed.", "urgency": "soon", "confidence": 0.8, "topic": "builds"}
    return PredictionProposed(key=key, expires_at=at("00:00", day=2), **(usual | fields))


def test_with_all_five_terms_the_score_is_the_specifications_sum():
    terms = ScoreTerms(
        pattern_confidence=0.9,
        model_confidence=0.8,
        temporal_relevance=0.7,
        historical_accuracy=0.6,
        freshness_bonus=0.5,
    )

    assert score(terms, dict(ScoreWeights())) == pytest.approx(0.27 + 0.24 + 0.14 + 0.06 + 0.05)


def test_an_absent_term_is_left_out_but_a_zero_counts():
    weights = dict(ScoreWeights())

    assert score(ScoreTerms(pattern_confidence=0.9), weights) == pytest.approx(0.9)
    assert score(ScoreTerms(pattern_confidence=0.9, model_confidence=0), weights) == pytest.approx(
        0.45
    )
    assert score(ScoreTerms(), weights) == 0


def test_a_fact_is_certain_however_late():
    [reminder] = made(see(predictor(meeting_soon), at("09:59"), event("Review", at("10:00"))))

    assert (reminder.certain, reminder.confidence) == (True, 1)


def test_a_guess_is_scored_by_its_probability_and_the_time_it_has_left():
    def coffee(frame, settings):
        words = dict.fromkeys(("key", "topic", "title", "text", "reasoning"), "Coffee")
        yield Candidate(**words, not_before=at("09:00"), expires_at=at("10:00"), probability=0.8)

    [guess] = made(see(predictor(coffee), at("09:30")))

    assert not guess.certain
    assert guess.confidence == pytest.approx((0.3 * 0.8 + 0.2 * 0.5 + 0.1) / 0.6, abs=1e-4)


def test_a_topic_that_was_raised_lately_is_less_fresh():
    [second] = made(predictor().when(proposal()).after(hours=6).when(proposal("build-2")))

    assert (second.terms.historical_accuracy, second.terms.freshness_bonus) == (None, 0.25)


def test_proposing_a_key_again_changes_nothing():
    scenario = predictor().when(proposal())

    assert [prediction.id for prediction in made(scenario)] == [proposal_id("owner", "build-1")]
    scenario.when(proposal("another")).after(minutes=5)
    scenario.when(proposal(text="Other words.")).then_nothing()


def test_a_proposal_is_a_guess_that_no_frame_withdraws():
    scenario = predictor().when(proposal(confidence=1, urgency="immediate"))
    [prediction] = made(scenario)

    assert not any([prediction.certain, prediction.may_wake, prediction.time_critical])
    see(scenario, at("09:00")).then_nothing()


def test_a_proposal_without_a_title_takes_its_first_words():
    [prediction] = made(predictor().when(proposal(text="word " * 30)))

    assert prediction.title == " ".join(["word"] * 12) + "…"
