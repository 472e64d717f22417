from random import Random

import pytest
from hypothesis import given as for_all
from hypothesis import strategies as st

from crosspoll_common.testing import given
from crosspoll_events.calibration import (
    Calibration,
    CalibrationRefitted,
    RefitJudged,
    RefitRequested,
)
from crosspoll_events.cards import CardClosed, CardWanted
from crosspoll_events.feedback import FeedbackRecorded
from crosspoll_events.predictions import PredictionProposed, ScoreTerms
from crosspoll_events.settings import ScoreWeights
from crosspoll_feedback.refitting import Outcome, fit
from crosspoll_feedback.rules import RULES
from tests.support.predictions import NOON, fact, made, noon_plus, settings, suggestion
from tests.unit.predictor import samples

USUAL = ScoreWeights()
TERMS = ScoreTerms(pattern_confidence=0.85)
DOUBTFUL = Calibration(intercept=-2)

shares = st.floats(0, 1)
any_terms = st.builds(ScoreTerms, **dict.fromkeys(ScoreTerms.model_fields, st.none() | shares))


def drawn(count, truth):
    dice, outcomes = Random(1), []
    for _ in range(count):
        terms = ScoreTerms(pattern_confidence=dice.random(), model_confidence=dice.random())
        evidence = "wanted" if dice.random() < truth(terms) else "unwanted"
        outcomes.append(Outcome(terms=terms, kind="a", evidence=evidence))
    return outcomes


def claim(outcomes, kind="a"):
    return fit(outcomes, USUAL).confidence(TERMS, kind, USUAL)


def repeated(count, evidence, kind="a"):
    return [Outcome(terms=TERMS, kind=kind, evidence=evidence)] * count


def test_a_refit_moves_the_weight_to_the_term_that_tells():
    weights = fit(drawn(400, lambda terms: terms.pattern_confidence), USUAL).weights(USUAL)
    assert weights["pattern_confidence"] > 3 * weights["model_confidence"]


def test_each_kind_gets_the_rate_that_it_has_earned():
    ten_each = repeated(9, "wanted") + repeated(1, "unwanted")
    ten_each += repeated(3, "wanted", "b") + repeated(7, "unwanted", "b")
    outcomes = ten_each * 20
    assert [claim(outcomes, kind) for kind in "ab"] == pytest.approx([0.9, 0.3], abs=0.05)


def test_thin_data_stays_near_the_defaults():
    assert claim([]) == 0.85
    assert claim(repeated(1, "unwanted")) > 0.6 > 0.15 > claim(repeated(60, "unwanted"))


def test_two_ignored_cards_weigh_as_one_dismissal():
    assert claim(repeated(8, "ignored")) == pytest.approx(claim(repeated(4, "unwanted")), abs=0.01)


@for_all(
    st.lists(st.tuples(any_terms, st.sampled_from(["wanted", "unwanted"])), max_size=4),
    st.integers(1, 5),
    any_terms,
)
def test_whatever_the_answers_a_higher_term_never_lowers_the_confidence(answers, times, terms):
    outcomes = [Outcome(terms=t, kind="a", evidence=evidence) for t, evidence in answers]
    calibration = fit(outcomes * times, USUAL)
    for name, value in terms:
        if value is not None:
            low, high = (terms.model_copy(update={name: each}) for each in (value, 1))
            confidences = [calibration.confidence(each, "a", USUAL) for each in (low, high)]
            assert 0 <= confidences[0] <= confidences[1] < 1


class Answers:
    def __init__(self, **feedback):
        self.scenario, self.count = given(RULES, settings(feedback=feedback), now=NOON), 0

    def give(self, outcome, times=1, kind=suggestion):
        for _ in range(times):
            self.count += 1
            card = kind(str(self.count), terms=TERMS, score=0.85 if kind is suggestion else None)
            closed = CardClosed(card_id=card.id, predictions=(card,), outcome=outcome)
            self.scenario.when(made(card), closed)
        return self.scenario

    def refitted(self, calibration):
        [job] = self.scenario.jobs
        result = {"request_id": job.request.request_id, "fitted_on": 100}
        return self.scenario.when(CalibrationRefitted(calibration=calibration, **result))


def test_a_refit_is_asked_for_every_hundred_predictions():
    answers = Answers()
    assert not answers.give("accepted", 99).jobs
    answers.give("accepted").then(FeedbackRecorded, RefitRequested(weights=USUAL))
    answers.refitted(DOUBTFUL)
    assert not answers.give("accepted", 99).jobs
    answers.give("accepted").then(FeedbackRecorded, RefitRequested)


@pytest.mark.parametrize("off", [{"learning": False}, {"calibration_recalc_interval": 0}])
def test_refits_can_be_switched_off(off):
    assert not Answers(**{"calibration_recalc_interval": 5} | off).give("accepted", 6).jobs


def test_facts_and_wishes_for_held_back_cards_are_nothing_to_fit_on():
    answers = Answers(calibration_recalc_interval=2)
    answers.give("accepted", 3, kind=fact)
    answers.scenario.when(*(CardWanted(prediction=suggestion(name, score=0.8)) for name in "xyz"))
    assert not answers.give("accepted").jobs


@pytest.mark.parametrize(("later", "adopted"), [("rejected", True), ("accepted", False)])
def test_a_refit_is_adopted_only_if_it_does_better_on_later_outcomes(later, adopted):
    answers = Answers(calibration_recalc_interval=30)
    answers.give("rejected", 30)
    answers.refitted(DOUBTFUL)
    assert answers.give(later, 19).state.calibrator.in_use == Calibration()

    _, judged = answers.give(later).decisions
    assert (judged.adopted, judged.judged_on) == (adopted, 20)
    assert (judged.loss < judged.loss_in_use) is adopted
    assert answers.scenario.state.calibrator.in_use == (DOUBTFUL if adopted else Calibration())


def test_a_second_result_of_one_refit_is_ignored():
    answers = Answers(calibration_recalc_interval=1)
    [job] = answers.give("rejected").jobs
    again = CalibrationRefitted(request_id=job.origin.id, calibration=Calibration(), fitted_on=1)
    challenge = answers.refitted(DOUBTFUL).when(again).state.calibrator.challenge
    assert challenge.refit.calibration == DOUBTFUL


@pytest.mark.parametrize("adopted", [True, False])
def test_the_predictor_scores_by_an_adopted_refit_alone(adopted):
    losses = {"fitted_on": 100, "judged_on": 20, "loss": 0.5, "loss_in_use": 0.6}
    judged = RefitJudged(request_id="r", calibration=DOUBTFUL, adopted=adopted, **losses)
    proposal = PredictionProposed(
        key="a", text="A", urgency="soon", confidence=0.8, expires_at=noon_plus(days=1)
    )
    [card] = samples.made(samples.predictor().when(judged, proposal))
    assert (card.score, round(card.confidence, 2)) == (0.9, 0.55 if adopted else 0.9)
