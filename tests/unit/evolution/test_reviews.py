from datetime import timedelta

from crosspoll_analyst import evolution, prompts
from crosspoll_analyst.rules import RULES
from crosspoll_common.testing import given
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.cases import AnswerDrafted
from crosspoll_events.envelope import new_input
from crosspoll_events.learning import PASSED_OVER, LearningEnded, LearningStarted
from crosspoll_events.prompts import (
    GUIDANCE,
    PromptEdited,
    PromptLeftAlone,
    PromptPairTested,
    PromptPromotionRequested,
    PromptRollbackRequested,
    PromptScore,
    PromptTrialRequested,
)
from crosspoll_events.settings import Settings
from tests.support.scenarios import LOCAL, NINE

NAME = "synthesizer"
START = LearningStarted(run_id="run", task="prompts")


def settings(**learning):
    return SettingsChanged(settings=Settings(research={"model": [LOCAL]}, learning=learning))


def version(number):
    return {"prompt_name": NAME, "number": number, "guidance": f"Text {number}."}


def analyst(**learning):
    edits = [
        PromptEdited(version_id=f"v{n}", prompt_name=NAME, guidance=f"Text {n}.") for n in (2, 3)
    ]
    return given(RULES, settings(**learning), *edits, now=NINE)


def pair(rules, outcome="win"):
    [job] = rules.jobs
    return PromptPairTested(
        turn_id=job.request.turn_id,
        prompt_name=NAME,
        trial_id=job.request.trial.id,
        case_id="case",
        model=LOCAL,
        incumbent=PromptScore(),
        challenger=PromptScore(),
        outcome=outcome,
    )


def win_trial(rules, number):
    """Returns how the run ended."""
    rules.when(PromptTrialRequested(**version(number)), START)
    for _ in range(11):
        rules.when(pair(rules))
    while rules.jobs:
        work = rules.jobs[0].request
        rules.when(PromptLeftAlone(turn_id=work.turn_id, prompt_name=work.current.prompt_name))
    return rules.decisions[-1]


def used(rules):
    return evolution.in_use(rules.state.evolution, rules.state.settings).texts[NAME].number


def pairs_counted(rules):
    return rules.state.evolution.lineages[NAME].trial.tally.tests


def test_a_winner_is_used_unless_learning_may_not_steer():
    rules = analyst()
    [change] = win_trial(rules, 2).changes
    assert change.endswith("won 11 of 11 tests against version 1, and was promoted.")
    assert used(rules) == 2
    assert used(rules.when(settings(steer=False))) == 1


def test_with_promotion_off_a_winner_waits_for_the_person():
    rules = analyst(promote_prompts=False)
    assert "prompts promote synthesizer 2" in win_trial(rules, 2).changes[0]
    assert used(rules) == 1
    assert used(rules.when(PromptPromotionRequested(**version(2)))) == 2


def test_each_rollback_goes_back_one_version_however_often_it_is_sent():
    rules = analyst().when(*(PromptPromotionRequested(**version(n)) for n in (2, 3)))
    undo = PromptRollbackRequested(**version(3))
    assert used(rules.when(undo, undo)) == 2
    assert used(rules.when(PromptRollbackRequested(**version(2)))) == 1


def test_a_version_that_was_rolled_back_does_not_come_back_by_winning():
    rules = analyst()
    win_trial(rules, 2)
    rules.when(PromptRollbackRequested(**version(2)))
    assert "waits for" in win_trial(rules, 2).changes[0]
    assert used(rules) == 1


def test_a_pair_that_is_logged_twice_counts_once():
    rules = analyst().when(PromptTrialRequested(**version(2)), START)
    result = pair(rules)
    rules.when(result, result).then_nothing()
    assert pairs_counted(rules) == 1


def test_a_promotion_by_hand_ends_the_trial_against_the_old_version_but_not_the_run():
    rules = analyst().when(PromptTrialRequested(**version(2)), START)
    late = pair(rules)
    rules.when(PromptPromotionRequested(**version(3)), late).then_nothing()
    [job] = rules.jobs
    assert (job.request.current.number, job.request.trial) == (3, None)


def test_a_trial_starts_again_if_a_release_changes_the_text_that_it_is_against(monkeypatch):
    rules = analyst().when(PromptTrialRequested(**version(2)), START)
    assert pairs_counted(rules.when(pair(rules), START)) == 1
    monkeypatch.setitem(GUIDANCE, NAME, "The next release's.")
    assert pairs_counted(rules.when(START)) == 0


def test_without_a_model_a_run_ends_at_once_and_says_why():
    rules = given(RULES, START, now=NINE)
    assert isinstance(ended := rules.decisions[-1], LearningEnded)
    assert "research.model" in ended.note
    assert not rules.jobs


def test_a_start_from_days_ago_ends_at_once():
    state = analyst().state
    old = new_input(START, user="owner", time=NINE - timedelta(days=3), source="test")
    [ended] = evolution.decide(state.evolution, state.settings, old, NINE)
    assert ended == LearningEnded(run_id="run", task="prompts", note=PASSED_OVER)


def test_an_answer_gets_a_notice_only_for_a_version_that_is_not_built_in():
    labels = ("", "synthesizer-1", "planner-12")
    [notice] = prompts.notices(AnswerDrafted(case_id="c", prompt_version=each) for each in labels)
    assert notice.startswith("Version 12 of your planner prompt")
