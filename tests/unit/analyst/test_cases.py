import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosspoll_analyst.rules import MOST_OPEN, RULES, WORKED_ON_AT_ONCE
from crosspoll_analyst.state import AnalystState
from crosspoll_events.answers import Plan
from crosspoll_events.cards import CardRaised
from crosspoll_events.cases import (
    STEP_OF,
    AnswerDrafted,
    BriefRequested,
    BriefTopic,
    CaseAnswered,
    CaseDeleted,
    CaseOpened,
    CaseRefused,
    CitationsChecked,
    EvidenceVerified,
    PlanMade,
    StepDiscarded,
)
from crosspoll_events.predictions import PredictionWithdrawn
from tests.unit.analyst.casework import ANSWER, analyst, asked, gathered, routed, steps

PLANNED, VERIFIED = PlanMade(case_id="c", plan=Plan()), EvidenceVerified(case_id="c")
DRAFTED, CHECKED = AnswerDrafted(case_id="c"), CitationsChecked(case_id="c", answer=ANSWER)


def brief(**more):
    topic = BriefTopic(card_id="card", title="Acme sync", query="Acme sync with Ana", **more)
    return BriefRequested(case_id="c", brief=topic)


def test_a_deep_case_plans_and_verifies_at_once_and_then_writes():
    case = analyst(asked())
    assert steps(case) == ["switchboard"]
    assert steps(case.when(routed("deep"))) == ["research"]
    assert steps(case.when(gathered())) == ["planner", "verifier"]
    assert steps(case.when(VERIFIED)) == ["planner"]
    assert steps(case.when(PLANNED)) == ["synthesizer"]
    assert steps(case.when(DRAFTED)) == ["citations"]
    assert case.when(CHECKED).then(CaseAnswered).answer == ANSWER
    assert (case.jobs, case.state.cases) == ([], {})


@pytest.mark.parametrize("mode", ["solo", "standard"])
def test_citations_are_checked_in_every_mode(mode):
    assert steps(analyst(asked(), routed(mode), gathered(), DRAFTED)) == ["citations"]


def test_a_stored_case_resumes_at_its_first_unfinished_step():
    stored = analyst(asked(), routed("deep"), gathered(), PLANNED).state.dump()
    [job] = RULES.jobs(AnalystState.load(stored, AnalystState.version))
    assert (job.request.step, job.request.case.evidence) == ("verifier", gathered().evidence)


def test_an_agent_that_is_run_alone_gets_its_inputs_and_gives_no_answer():
    case = analyst(asked(agent="verifier"), routed("solo"), gathered())
    assert steps(case) == ["verifier"]
    assert case.when(VERIFIED).then(CaseAnswered).answer is None


def test_a_question_that_is_sent_again_opens_nothing_even_once_answered():
    analyst(asked(), routed(), gathered(), DRAFTED, CHECKED).when(asked()).then_nothing()


def test_a_result_for_a_deleted_case_is_discarded():
    case = analyst(asked(), routed(), CaseDeleted(case_id="c"))
    assert case.jobs == []
    case.when(gathered()).then(StepDiscarded)


@given(st.lists(st.sampled_from([routed("deep"), gathered(), PLANNED, VERIFIED, DRAFTED, CHECKED])))
def test_whatever_results_come_each_step_counts_once_and_there_is_one_answer(noise):
    case, taken, answers = analyst(asked()), [], 0
    for result in [*noise, routed("deep"), gathered(), PLANNED, VERIFIED, DRAFTED, CHECKED]:
        decided = {type(each) for each in case.when(result).decisions}
        taken += [] if StepDiscarded in decided else [STEP_OF[type(result)]]
        answers += CaseAnswered in decided
    assert (sorted(taken), answers) == (sorted(STEP_OF.values()), 1)


def test_too_many_questions_are_refused_but_a_brief_goes_first():
    busy = analyst(*(asked(case_id=str(number)) for number in range(MOST_OPEN)))
    assert len(busy.jobs) == WORKED_ON_AT_ONCE
    busy.when(asked(case_id="one more")).then(CaseRefused)
    busy.when(brief()).then(CaseOpened)
    assert busy.jobs[0].request.case.id == "c"


@pytest.mark.parametrize(
    ("request_", "share_private", "leaves"),
    [
        (asked(), "off", True),
        (asked(private=True), "on", False),
        (brief(), "off", False),
        (brief(), "on", True),
        (brief(public=True), "off", True),
        (brief(local_only=True), "on", False),
    ],
)
def test_nothing_private_is_searched_for_outside_unless_allowed(request_, share_private, leaves):
    person = analyst(research__outside="tavily", research__share_private=share_private)
    assert person.when(request_).then(CaseOpened).outside == (("tavily",) if leaves else ())


def test_nothing_leaves_and_no_model_is_asked_by_default():
    opened = analyst().when(asked()).then(CaseOpened)
    assert (opened.outside, opened.chain) == ((), ())


@pytest.mark.parametrize(
    ("settings", "chain"),
    [
        ({"prediction__model": "twin:mine,claude-haiku"}, ("claude-haiku",)),
        ({"prediction__model": "claude-haiku", "research__model": "ollama:x"}, ("ollama:x",)),
        ({"prediction__model": "claude-haiku", "research__use_model": "off"}, ()),
    ],
)
def test_questions_go_to_the_model_for_cards_unless_told_otherwise(settings, chain):
    assert analyst(**settings).when(asked()).then(CaseOpened).chain == chain


def test_a_brief_ends_as_one_card_that_names_its_sources():
    case = analyst(brief(report_to="phone"), routed(), gathered(), DRAFTED).when(CHECKED)
    case.then(CaseAnswered, CardRaised)
    card = case.decisions[1].prediction
    assert card.prediction.startswith(f"{ANSWER.summary}\n\n[1] Acme sync, 17 Mar 2026\n")
    assert (card.channel, card.requested) == ("phone", True)
    case.when(CHECKED).then(StepDiscarded)
    case.when(brief()).then_nothing()


def test_deleting_a_brief_takes_its_card_back():
    case = analyst(brief(), routed(), gathered(), DRAFTED, CHECKED)
    card = case.decisions[1].prediction
    gone = case.when(CaseDeleted(case_id="c", was_brief=True)).then(PredictionWithdrawn)
    assert (gone.prediction_id, gone.occurrence_key) == (card.id, card.occurrence_key)


def test_a_brief_that_is_finished_hours_late_is_kept_but_not_sent():
    analyst(brief(), routed(), gathered(), DRAFTED).after(hours=3).when(CHECKED).then(CaseAnswered)
