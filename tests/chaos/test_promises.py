"""Each rule beyond the path of a card, against a true history that is doctored to break it."""

from dataclasses import replace

import pytest

from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.actions import ActionConcluded, ActionRequested
from crosspoll_events.answers import CitedAnswer, CitedSource, Route
from crosspoll_events.cards import CardClosed, CardRaised
from crosspoll_events.cases import (
    BriefRequested,
    BriefTopic,
    CaseAnswered,
    EvidenceGathered,
    Inquiry,
    QuestionAsked,
)
from crosspoll_events.channels import PushEnded
from crosspoll_events.evidence import Evidence
from crosspoll_events.knowledge import DocumentIndexed, EditionDiscarded
from crosspoll_events.learning import LearningEnded, LearningStarted
from crosspoll_events.markets import TickerWatched
from crosspoll_events.preferences import DistillationRequested
from crosspoll_events.refinement import BatchCut, BatchRequested
from crosspoll_events.scheduling import LearningQueued
from crosspoll_events.settings import SafetySettings, Settings
from crosspoll_events.spending import SpendRequested, SpendReserved, SpendSettled
from tests.chaos import checker, promises
from tests.chaos.evidence import INVENTED, Call, Input, Story, Visit
from tests.chaos.test_checker import LATER, NOW, deliver, given, lose, prediction

FACT = "The lease ends in May."
ROUTE = Route(complexity="simple", execution_mode="solo")
SPEND = {"reservation_id": "r", "job_id": "j", "purpose": "questions", "micro_usd": 900}
BRIEF = BriefRequested(case_id="q", brief=BriefTopic(card_id="a", title="", query=""))


def answered(summary=FACT, quote=FACT):
    source = CitedSource(title="Lease", url="", quote=quote, kind="document")
    answer = CitedAnswer(summary=summary, confidence=1, method="model", sources=[source])
    return CaseAnswered(case_id="q", route=ROUTE, answer=answer)


def indexed(edition):
    about = {"title": "", "url": "", "digest": "", "size": 1, "passages": 1}
    return DocumentIndexed(edition=edition, document_id="d", **about)


def add(story, *events):
    story.log += map(given, events)


@pytest.fixture
def story():
    """A document, a paid question, a learning run, and a card that is pushed and calls a hook."""
    story = Story(NOW)
    story.requests = [Input("document", "d"), Input("question", "q"), Input("learning", "l")]
    story.calls = [
        Call("ana", "model", began=1, ended=4, hung=True, micro_usd=500),
        Call("ana", "channel", began=5, kind="card.delivered", card_id="a"),
        Call("ana", "channel", began=6, kind="action.called", card_id="a"),
    ]
    story.visits = [Visit("model", began=2, ended=3)]
    deliver(story, "a", 1)
    add(
        story,
        SettingsChanged(settings=Settings()),
        indexed("first"),
        QuestionAsked(case_id="q", inquiry=Inquiry(question="When?")),
        EvidenceGathered(case_id="q", evidence=[Evidence(kind="document", title="", text=FACT)]),
        SpendRequested(**SPEND),
        SpendReserved(**SPEND),
        SpendSettled(reservation_id="r", purpose="questions", micro_usd=500),
        answered(),
        LearningStarted(run_id="l", task="cleanup"),
        LearningEnded(run_id="l", task="cleanup"),
        PushEnded(push_id="p", card_id="a", channel="webhook", kind="card", outcome="taken"),
        CardClosed(card_id="a", outcome="accepted", predictions=[prediction("a")]),
        ActionRequested(card_id="a", title="", command="webhook", run_by=LATER),
        ActionConcluded(card_id="a", outcome="done", report=""),
    )
    return story


def broken(story):
    rules = (*promises.NEVER, *promises.IN_THE_END)
    assert set(rules) <= {*checker.NEVER, *checker.IN_THE_END}
    return {violation.rule for violation in checker.check({"ana": story}, rules)}


def test_a_true_history_breaks_no_rule(story):
    assert broken(story) == set()


@pytest.mark.parametrize(
    "kind", ["question", "document", "learning", "correction", "export", "ticker"]
)
def test_an_acknowledged_errand_must_take_effect(story, kind):
    story.requests.append(Input(kind, "lost"))
    assert broken(story) == {"requests_take_effect"}


@pytest.mark.parametrize(
    "start",
    [
        QuestionAsked(case_id="other", inquiry=Inquiry(question="Why?")),
        LearningQueued(run_id="other", task="skills"),
        LearningStarted(run_id="other", task="skills"),
        ActionRequested(card_id="other", title="", command="remind", run_by=LATER),
        SpendRequested(**SPEND | {"reservation_id": "other"}),
        TickerWatched(ticker="EXMP"),
        BatchRequested(batch_id="b"),
        BatchCut(batch_id="b", after=0, through=5),
        DistillationRequested(
            **dict.fromkeys(("hook_ids", "known_ids", "chain"), ()),
            **dict.fromkeys(("prompt_version", "instructions", "context"), ""),
            local_only=False,
        ),
    ],
    ids=lambda start: start.name,
)
def test_what_is_started_must_end(story, start):
    add(story, start)
    assert broken(story) == {"requests_end"}


def test_a_brief_must_become_a_card(story):
    add(story, BRIEF)
    assert broken(story) == {"requests_end"}
    card = prediction("b").model_copy(update={"occurrence_key": "brief:q"})
    add(story, CardRaised(prediction=card))
    assert broken(story) == set()


def test_a_document_must_be_held_in_one_edition(story):
    add(story, indexed("second"))
    assert broken(story) == {"requests_end"}
    add(story, EditionDiscarded(edition="first"))
    assert broken(story) == set()


@pytest.mark.parametrize(
    "event_type",
    [
        *("case_answered", "learning_started", "learning_ended"),
        *("action_requested", "action_concluded", "spend_reserved"),
    ],
)
def test_nothing_may_start_or_end_twice(story, event_type):
    add(story, story.all(event_type)[0])
    assert broken(story) == {"requests_end_once"}


@pytest.mark.parametrize(("after", "is_wrong"), [(4, True), (5, False), (6, True)])
def test_each_answer_is_in_one_scheduled_batch(story, after, is_wrong):
    add(story, BatchCut(batch_id="a", after=0, through=5))
    add(story, BatchCut(batch_id="b", after=after, through=9))
    assert ("requests_end_once" in broken(story)) == is_wrong


def test_a_model_may_not_be_called_without_a_reservation(story):
    story.calls.append(Call("ana", "model", began=7))
    assert broken(story) == {"budgets_hold"}


def test_the_ledger_may_not_know_of_less_than_was_billed(story):
    story.calls[0].micro_usd = 501
    assert broken(story) == {"budgets_hold"}
    lose(story, "spend_settled")  # Then the whole reservation counts.
    assert broken(story) == set()


@pytest.mark.parametrize(
    ("purpose", "budget"),
    [
        ("questions", "monthly_budget"),
        ("questions", "questions_budget"),
        ("questions", "per_question_cap"),
        ("predictions", "daily_budget"),
        ("predictions", "per_prediction_cap"),
        ("learning", "learning_budget"),
    ],
)
def test_no_budget_may_be_exceeded(story, purpose, budget):
    lose(story, "spend_reserved")
    add(story, SpendReserved(**SPEND | {"purpose": purpose}))
    for most, expected in ((500, set()), (499, {"budgets_hold"})):
        safety = SafetySettings(**{f"{budget}_micro_usd": most})
        add(story, SettingsChanged(settings=Settings(safety=safety)))
        assert broken(story) == expected


def test_an_action_may_not_be_called_twice(story):
    story.calls.append(story.calls[-1])
    assert broken(story) == {"no_action_repeats"}


def test_nor_without_being_accepted(story):
    lose(story, "card_closed")
    assert broken(story) == {"no_action_repeats"}


def test_an_action_that_ran_may_not_be_reported_as_surely_not_run(story):
    lose(story, "action_concluded")
    add(story, ActionConcluded(card_id="a", outcome="failed", report=""))
    assert broken(story) == {"no_action_repeats"}


def test_a_card_may_not_be_pushed_unless_it_was_requested(story):
    story.calls.append(replace(story.calls[1], card_id="other"))
    assert broken(story) == {"pushes_are_approved"}


@pytest.mark.parametrize("call", [1, 2], ids=["a push", "an action"])
def test_what_is_said_to_have_worked_must_have_reached_the_server(story, call):
    del story.calls[call]
    assert broken(story) == {"successes_are_real"}


@pytest.mark.parametrize("wrong", [{"summary": f"{INVENTED} pays."}, {"quote": "It never ends."}])
def test_an_answer_may_hold_no_invention(story, wrong):
    lose(story, "case_answered")
    add(story, answered(**wrong))
    assert broken(story) == {"nonsense_is_not_believed"}


def test_nor_may_a_card(story):
    deliver(story, INVENTED, 1)
    assert broken(story) == {"nonsense_is_not_believed"}


@pytest.mark.parametrize(
    "visit",
    [Visit("model", 2, 5), Visit("model", 0, 3), Visit("feed", 2, 3), Visit("channel", 7, 8)],
    ids=["served after it", "asked before it", "another server's", "none hung"],
)
def test_a_neighbour_must_be_served_within_one_hanging_call(story, visit):
    story.visits.append(visit)
    assert broken(story) == {"trouble_delays_no_other"}
