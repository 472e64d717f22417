import pytest

from crosspoll_events.feedback import FeedbackRecorded
from crosspoll_events.predictions import PredictionProposed, ScoreTerms, proposal_id
from crosspoll_events.settings import ScoreWeights
from crosspoll_predictor import Candidate
from crosspoll_predictor.builtin.meetings import meeting_soon
from crosspoll_predictor.scoring import confidence
from tests.unit.collector.samples import at, event
from tests.unit.predictor.samples import made, predictor, see


def proposal(key="build-1", **fields):
    usual = {"text": "The build failed.", "urgency": "soon", "confidence": 0.8, "topic": "builds"}
    return PredictionProposed(key=key, expires_at=at("00:00", day=2), **(usual | fields))


def feedback(prediction, evidence):
    return FeedbackRecorded(
        card_id=prediction.id,
        prediction=prediction,
        outcome="accepted" if evidence == "wanted" else "rejected",
        evidence=evidence,
        interaction_depth=1,
    )


def test_with_all_five_terms_the_score_is_the_specifications_sum():
    terms = ScoreTerms(
        pattern_confidence=0.9,
        model_confidence=0.8,
        temporal_relevance=0.7,
        historical_accuracy=0.6,
        freshness_bonus=0.5,
    )

    assert confidence(terms, ScoreWeights()) == pytest.approx(0.27 + 0.24 + 0.14 + 0.06 + 0.05)


def test_an_absent_term_is_left_out_but_a_zero_counts():
    weights = ScoreWeights()

    assert confidence(ScoreTerms(pattern_confidence=0.9), weights) == 0.9
    assert confidence(ScoreTerms(pattern_confidence=0.9, model_confidence=0), weights) == 0.45
    assert confidence(ScoreTerms(), weights) == 0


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


@pytest.mark.parametrize(
    ("evidence", "accuracy"), [("wanted", 2 / 3), ("unwanted", 1 / 3), ("ignored", None)]
)
def test_a_topics_history_gives_accuracy_and_freshness(evidence, accuracy):
    scenario = predictor().when(proposal())
    scenario.when(feedback(made(scenario)[0], evidence))

    [second] = made(scenario.after(hours=6).when(proposal("build-2")))

    assert (second.terms.historical_accuracy, second.terms.freshness_bonus) == (accuracy, 0.25)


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
