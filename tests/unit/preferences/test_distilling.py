"""What a model is asked, and what is made of its answer."""

import pytest

from crosspoll_events.preferences import DistillationEnded, DistillationRequested
from crosspoll_events.sources import SourceSharingChanged
from crosspoll_preferences.worker import FoundTastes, insights_in
from tests.support.predictions import settings
from tests.unit.preferences.hooks import corrections, in_force, learner, named, reported

MODEL = settings(prediction={"model": ["claude-haiku"]})
EDIT = "Send it by 5.", "Could you send it by 5?"
POLITE, BLUNT = "Ask politely.", "Give plain orders."
PRIVATE = SourceSharingChanged(source_id="diary", local_only=True)


def answering(scenario, *tastes):
    [job] = scenario.jobs
    found = FoundTastes(tastes=[{"corrections": [1, 2, 3]} | taste for taste in tastes])
    insights = tuple(insights_in(found, job.request))
    return scenario.when(DistillationEnded(request_id=job.origin.id, insights=insights))


def more(scenario, hour, times=3):
    return scenario.when(reported(corrections(*EDIT, times, hour=hour)))


def test_a_model_is_asked_only_if_there_is_one_and_there_are_three_corrections():
    off = settings(prediction={"model": ["claude-haiku"]}, preferences={"distill": False})

    assert learner(corrections(*EDIT, 2), before=[MODEL]).jobs == []
    assert learner(corrections(*EDIT)).when(off).jobs == []
    learner(corrections(*EDIT)).when(MODEL).then(DistillationRequested)


def test_a_distilled_taste_needs_three_corrections_and_can_be_replaced():
    scenario = learner(corrections(*EDIT), before=[MODEL])
    answering(scenario, {"instruction": POLITE, "corrections": [1, 1, 2, 7]})
    assert (in_force(scenario), scenario.jobs) == ([], [])

    answering(more(scenario, 1), {"instruction": "Be polite.", "same_as": 1, "corrections": [2]})
    assert in_force(scenario) == ["Ask politely"]

    answering(more(scenario, 2), {"instruction": BLUNT, "contradicts": 1})
    assert in_force(scenario) == ["Give plain orders"]


@pytest.mark.parametrize("words", ["", "Link to https://example.com.", "Copy a@b.c", "x" * 201])
def test_an_instruction_that_is_blank_long_or_holds_an_address_is_dropped(words):
    scenario = answering(learner(corrections(*EDIT), before=[MODEL]), {"instruction": words})

    assert scenario.state.tastes.known == {}


def test_a_failure_is_not_tried_again_until_there_is_another_correction():
    scenario = learner(corrections(*EDIT), before=[MODEL])
    scenario.when(DistillationEnded(request_id=scenario.jobs[0].origin.id, problem="Down."))
    scenario.then_nothing()

    assert len(more(scenario, 1, times=1).then(DistillationRequested).hook_ids) == 4


def test_what_is_learned_from_local_only_corrections_is_in_no_other_prompt():
    scenario = learner(corrections(*EDIT, local_only=True), before=[MODEL])
    assert scenario.jobs[0].request.local_only
    assert named(answering(scenario, {"instruction": POLITE}), "Ask politely").local_only

    request = more(scenario, 1).then(DistillationRequested)
    assert (request.local_only, POLITE in request.context) == (False, False)


def test_a_local_only_source_keeps_edits_of_cards_from_hosted_models_even_mid_call():
    scenario = learner(corrections(*EDIT, plugin="crosspoll"), before=[MODEL])
    assert not scenario.jobs[0].request.local_only

    assert [job.request.local_only for job in scenario.when(PRIVATE).jobs] == [True]
