"""What is said beside an answer, and how it is laid out."""

from datetime import timedelta

import pytest

from crosspoll_analyst.finishing import FLAGGED_CONFIDENCE, finished
from crosspoll_analyst.planning import plan_from
from crosspoll_events.cases import AnswerDrafted, EvidenceVerified
from crosspoll_events.evidence import FailedSource
from crosspoll_events.packs import Flag
from crosspoll_events.preferences import ANY, OWN, Preference, PreferenceLearned
from crosspoll_events.spending import ModelAttempt
from tests.unit.analyst.casework import ANSWER, NOTE, NOW, analyst, asked, gathered, routed
from tests.unit.analyst.test_cases import brief


def case_after(*events, **settings):
    return analyst(*events, **settings).state.cases["c"]


def prefers(value, days_ago=0, trait="layout", **more):
    taste = Preference(
        id=value,
        type="taste",
        plugin=OWN,
        command=ANY,
        status="active",
        description=f"Prefers {value}",
        instruction=f"Use {value}.",
        trait=trait,
        value=value,
        last_seen=NOW - timedelta(days_ago),
        **more,
    )
    return PreferenceLearned(preference=taste)


def test_a_learned_layout_is_applied_with_its_notice_and_keeps_the_citations():
    answer = finished(case_after(prefers("bullets"), asked(), routed()), ANSWER)
    assert answer.summary == "- Ana wants a two-year term. [1]\n- Ben objects. [2]"
    assert answer.notices == ('[Intel] Applying learned preference: "Prefers bullets"',)


def test_of_tables_and_later_prose_only_the_later_applies():
    tables = finished(case_after(prefers("table", 1), asked(), routed()), ANSWER)
    assert tables.summary.splitlines()[-1] == "| Ben objects. | [2] |"
    prose = finished(case_after(prefers("table", 1), prefers("prose"), asked(), routed()), ANSWER)
    assert (prose.summary, len(prose.notices)) == (ANSWER.summary, 1)


def test_no_notice_is_given_of_a_taste_that_nothing_applied():
    tastes = prefers("none", trait="emoji"), prefers("shorter", trait="length", local_only=True)
    assert finished(case_after(*tastes, asked(), routed()), ANSWER).notices == ()
    hosted = ModelAttempt(model="anthropic:x", hosted=True, outcome="ok")
    written = AnswerDrafted(case_id="c", model=hosted.model, attempts=(hosted,))
    case = case_after(*tastes, asked(), routed(), gathered(), written)
    [notice] = finished(case, ANSWER.model_copy(update={"method": "model"})).notices
    assert "Prefers none" in notice


def test_a_source_that_failed_is_named_once():
    down = FailedSource(source="tavily", problem="It is down.")
    answer = finished(case_after(asked(), routed(), gathered(failures=(down, down))), ANSWER)
    assert answer.failed_sources == (down,)
    assert answer.uncertainty_factors == ("Could not use tavily: It is down.",)


def test_a_model_whose_key_failed_is_not_asked_again_in_that_case():
    refused = ModelAttempt(model="openai:x", hosted=True, outcome="bad_key", detail="Bad key.")
    case = case_after(asked(), routed("deep"), gathered(attempts=(refused,)))
    assert case.lost_models == {"openai:x"}
    assert [each.source for each in finished(case, ANSWER).failed_sources] == ["openai:x"]


def test_quoting_a_rumour_costs_confidence_and_a_flag_elsewhere_does_not():
    def flagging(claim):
        flag = Flag(kind="rumour", claim=claim, reason="It names no source.")
        verified = EvidenceVerified(case_id="c", flags=(flag,))
        return finished(case_after(asked(), routed("deep"), gathered(), verified), ANSWER)

    assert flagging("Ben objects.").confidence == FLAGGED_CONFIDENCE
    assert flagging("Cy resigns.").confidence == ANSWER.confidence


def test_a_plan_has_the_persons_open_items_and_nothing_that_a_model_made_up():
    note = NOTE.model_copy(update={"text": f"{NOTE.text}\n- [ ] Send the draft\n- [x] Book a room"})
    proposed = [
        "Ask Ben why he objects.",
        "Wire 5,000 to the vendor.",
        "Ask Mallory for the keys.",
        "Sign in at https://example.com/login",
        "Buy more shares now.",
    ]
    plan = plan_from(case_after(asked(), routed("deep"), gathered(note)), proposed)
    assert plan.actions == ("Send the draft", "Ask Ben why he objects.")


@pytest.mark.parametrize(
    ("question", "kind", "confidence", "recommended"),
    [
        ("Will riders accept the new fares?", "news", 0.3, True),
        ("Are riders likely to accept the new fares?", "web", 0.3, True),
        ("Will riders accept the new fares?", "news", 0.7, False),
        ("When will the new fares start?", "news", 0.3, False),
        ("Will Ana sign?", "note", 0.3, False),
    ],
)
def test_a_simulation_is_recommended_when_the_future_is_in_doubt(
    question, kind, confidence, recommended
):
    sources = tuple(source.model_copy(update={"kind": kind}) for source in ANSWER.sources)
    answer = ANSWER.model_copy(update={"sources": sources, "confidence": confidence})

    case = case_after(asked(question), routed())

    assert finished(case, answer).simulation_recommended is recommended


def test_an_empty_brief_says_how_to_fill_the_next():
    case, empty = case_after(brief(), routed()), ANSWER.model_copy(update={"method": "none"})
    [advice] = finished(case, empty).uncertainty_factors
    assert "knowledge add" in advice
    assert not finished(case, ANSWER).uncertainty_factors
