"""When a twin is trained, promoted, asked and rolled back."""

import json
import random

import pytest

from crosspoll_common.errors import Problem
from crosspoll_common.testing import given
from crosspoll_dpo_exporter.judging import compare, is_usable, objection, split
from crosspoll_dpo_exporter.pairing import pairs_of
from crosspoll_dpo_exporter.refining import Training
from crosspoll_dpo_exporter.rules import RULES
from crosspoll_events.envelope import Retention
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.training import (
    TrainingCancelled,
    TrainingFailed,
    TrainingQueued,
    TrainingRequested,
    TrainingStarted,
    TwinDeclined,
    TwinPromoted,
    TwinRollbackRequested,
    TwinRolledBack,
    TwinServed,
    TwinServerStopped,
)
from tests.support.predictions import NOON, noon_plus, settings
from tests.unit.exporter.samples import example, feedback, prompt, trained
from tests.unit.exporter.test_batching import jobs, keep_prompts


def start(exporter):
    exporter.when(TrainingRequested()).then(TrainingQueued)
    return jobs(exporter, Training)[0].run_id


def with_twins(*adapters):
    exporter = given(RULES, now=NOON)
    for adapter in adapters:
        current = exporter.state.refining.current
        exporter.when(trained(start(exporter), adapter, compared_with=current)).then(TwinPromoted)
    return exporter


def served(adapter, url="http://twin"):
    return TwinServed(adapter=adapter, url=url, sealed_token="")


@pytest.mark.parametrize(
    ("result", "reason"),
    [
        ({"margins": [(1, 1)] * 8}, "no more often"),
        ({"margins": [(1, 2)] * 8}, "no more often"),
        ({"margins": [(1, -1)] * 8}, "no more often"),
        ({"margins": [(-1, 1)] * 6 + [(1, -1)] * 2}, "luck"),
        ({"margins": [(-1, 1)] + [(1, 1.0001)] * 7}, "luck"),
        ({"answers_valid": 2}, "usable"),
        ({"compared_with": "rolled back since"}, "no longer"),
    ],
)
def test_only_a_clear_winner_is_promoted(result, reason):
    exporter = given(RULES, now=NOON)
    declined = exporter.when(trained(start(exporter), **result)).then(TwinDeclined)
    assert reason in declined.reason
    assert (exporter.state.refining.twins, exporter.jobs) == ([], [])


@pytest.mark.parametrize(
    ("texts", "usable"),
    [
        (["Water the plants."], True),
        (["notify", "suggest"], False),
        (["Water the plants.", "Water the plants."], False),
        ([], False),
    ],
)
def test_a_trial_answer_must_say_something(texts, usable):
    form = {"action_type": "notify", "action": "", "reasoning": "", "confidence": 0.8}
    form |= {"urgency": "soon", "category": "info"}
    answer = json.dumps({"predictions": [form | {"prediction": text} for text in texts]})
    assert (is_usable(answer, 3), is_usable(answer[:-1], 3)) == (usable, False)


def test_a_candidate_that_is_no_better_is_promoted_under_one_time_in_twenty():
    noise = random.Random(1).gauss
    results = [trained("r", margins=[(noise(), noise()) for _ in range(12)]) for _ in range(600)]
    promoted = sum(not objection(each, compare(each.held_out), "") for each in results)
    assert promoted < len(results) / 20


def test_one_run_at_a_time_and_its_first_ending_stands():
    exporter = given(RULES, now=NOON)
    run = start(exporter)
    exporter.when(TrainingStarted(run_id=run), TrainingRequested()).then_nothing()
    assert [job.starts for job in jobs(exporter, Training)] == [1]
    exporter.when(TrainingCancelled(run_id=run), trained(run)).then_nothing()
    assert exporter.jobs == []


def test_it_is_trained_on_a_schedule_only_if_asked_to_and_there_are_new_answers():
    plan = {"dpo_export_interval_hours": 0}
    exporter = keep_prompts(given(RULES, settings(feedback=plan), feedback("a"), now=NOON))
    assert exporter.due is None
    exporter.when(settings(feedback=plan | {"twin_train_interval_days": 7}))
    exporter.when_due().then(TrainingQueued(scheduled=True))
    exporter.when(TrainingFailed(run_id=jobs(exporter, Training)[0].run_id, problem="Too few."))
    assert (exporter.now, exporter.due) == (noon_plus(days=7), None)
    assert keep_prompts(exporter.when(feedback("b"))).due == noon_plus(days=14)


def test_each_rollback_restores_the_twin_before_and_a_repeat_changes_nothing():
    exporter = with_twins("a", "b")
    exporter.when(TwinRollbackRequested(adapter="b")).then(
        TwinRolledBack(adapter="b", restored="a")
    )
    exporter.when(TwinRollbackRequested(adapter="b")).then_nothing()
    exporter.when(TwinRollbackRequested(adapter="a")).then(TwinRolledBack(adapter="a"))


def test_a_twin_that_was_rolled_back_is_not_served_however_late_its_server_speaks():
    exporter = with_twins("a", "b").when(
        served("b"), TwinRollbackRequested(adapter="b"), served("b")
    )
    assert exporter.state.refining.serving.served == ""
    exporter.when(served("a"), TwinServerStopped(url="http://an-earlier-server"))
    assert exporter.state.refining.serving.served == "a"
    assert exporter.when(TwinServerStopped(url="http://twin")).state.refining.serving.served == ""


def test_a_twin_expires_as_feedback_does():
    state = with_twins("a").state
    RULES.forget(state, HistoryExpired(before={Retention.FEEDBACK: noon_plus(days=1)}))
    assert state.refining.twins == []


def test_held_out_pairs_are_later_and_share_no_card_with_any_other():
    edits = [example(n, "Edit") for n in range(1, 26)]
    siblings = [example(26 + n, a, prompt("f")) for n, a in enumerate(("accept", *["dismiss"] * 3))]
    training, held_out = split(pairs_of(edits + siblings), 0)

    assert [pair.later.number for pair in held_out] == [*range(19, 26), 29]
    assert [pair.later.number for pair in training] == [*range(1, 19)]


def test_pairs_across_contexts_are_trained_on_but_never_held_out():
    answers = enumerate(("accept", "dismiss") * 20, 1)
    alike = [example(n, answer, prompt(str(n), doing="office")) for n, answer in answers]
    with pytest.raises(Problem, match="0 later ones to test on"):
        split(pairs_of(alike), 0)

    training, held_out = split(pairs_of(alike + [example(n, "Edit") for n in range(41, 49)]), 0)
    assert {pair.kind for pair in training} == {"similar_context"}
    assert {pair.kind for pair in held_out} == {"edit"}


def test_nothing_that_the_current_twin_has_seen_is_held_out():
    with pytest.raises(Problem, match="5 later ones to test on, of 8"):
        split(pairs_of(example(n, "Edit") for n in range(1, 31)), 25)
