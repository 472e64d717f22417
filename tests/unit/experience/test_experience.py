"""What makes a case a success, and how the record steers modes and models."""

from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosspoll_analyst import experience
from crosspoll_analyst.experience.past import outcomes_of
from crosspoll_events.answers import RemovedSentence
from crosspoll_events.envelope import Retention, new_input
from crosspoll_events.experience import (
    ExperienceReset,
    ExperienceStudied,
    ProviderRecord,
    reordered,
)
from crosspoll_events.learning import LearningEnded, LearningStarted
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.settings import Settings
from tests.unit.analyst.casework import NOW, analyst
from tests.unit.experience.history import (
    FINANCE,
    MORTGAGES,
    closed,
    learn,
    new_case,
    result_of,
    route_for,
)

LONG = "so " * 30
HAIKU, GPT, LLAMA = "claude-haiku", "openai:gpt-5.4-mini", "ollama:llama3.2"
FULL_NAMES = {HAIKU: "anthropic:claude-haiku-5-5", GPT: GPT, LLAMA: LLAMA}


def solo_fails(times=5):
    return [
        case for _ in range(times) for case in (closed(rating=1), closed(rating=5, mode="deep"))
    ]


def failing(model, outcome="unavailable", times=5, **more):
    return [closed(attempts=[(FULL_NAMES[model], outcome)], **more) for _ in range(times)]


def chain_after(cases, *chain, **settings):
    person = analyst(research__model=",".join(chain), **settings)
    learn(person, "patterns", cases)
    return new_case(person).case.opened.chain


@pytest.mark.parametrize(
    ("case", "succeeded"),
    [
        ({}, True),
        ({"answer": {"confidence": 0.4}}, False),
        ({"answer": {"method": "none"}}, False),
        ({"answer": {"removed": [RemovedSentence(text="", reason="")]}}, False),
        ({"edited": True}, False),
        ({"rating": 3}, False),
        ({"rating": 4, "edited": True, "answer": {"confidence": 0.1}}, True),
    ],
)
def test_a_rating_counts_above_an_edit_and_an_edit_above_the_evidence(case, succeeded):
    [outcome] = outcomes_of([closed(**case)])
    assert outcome.succeeded == succeeded


def test_a_default_that_clearly_does_worse_gives_way_for_that_kind_of_question():
    person = analyst()

    ended = learn(person, "patterns", solo_fails())

    grounds = "deep succeeded on 5 of 5 simple general questions, and solo on 0 of 5"
    route = route_for(person, "Who built Petra?")
    assert (route.execution_mode, route.reasons) == ("deep", (grounds,))
    assert grounds in ended.changes[0]
    assert route_for(person, "Who built Petra, and for whom?").execution_mode == "standard"
    assert route_for(person, "Who built Petra?", mode="solo").execution_mode == "solo"
    assert not learn(person, "patterns", solo_fails()).changes


def test_good_cases_on_one_subject_do_not_speak_for_every_question():
    cases = [closed(question, 5, mode="deep") for question in MORTGAGES]
    assert not learn(analyst(), "patterns", cases + [closed(rating=1) for _ in cases]).changes


def test_with_fewer_cases_the_default_is_back():
    person = analyst()
    learn(person, "patterns", solo_fails())
    ended = learn(person, "patterns", solo_fails(4))
    assert ended.changes == ("Simple general questions take their default mode again.",)
    assert route_for(person, "Who built Petra?").execution_mode == "solo"


def test_only_the_persons_ratings_lead_to_a_shallower_mode_and_never_where_depth_is_needed():
    person, weak = analyst(), {"confidence": 0.1}
    unrated = [closed(LONG, answer=weak) for _ in range(9)]
    learn(person, "patterns", unrated + [closed(LONG, mode="solo") for _ in range(9)])
    assert route_for(person, LONG).execution_mode == "deep"

    cases = [
        closed(LONG, rating, mode=mode, domain=domain)
        for domain in (
            FINANCE,
            FINANCE.model_copy(update={"pack": "general", "always_deep": False}),
        )
        for rating, mode in [(1, None), (5, "solo")] * 9
    ]
    learn(person, "patterns", cases)

    assert [lesson.pack for lesson in person.state.experience.routes] == ["general"]
    assert route_for(person, LONG).execution_mode == "solo"
    for question in (f"{LONG} dosage", f"What if {LONG}"):
        assert route_for(person, question).execution_mode == "deep"


def test_a_pattern_takes_three_good_cases_and_prompts_are_tallied_by_version():
    cases = [
        *(closed(sites=[f"{n}.bank.co.uk", "twice.org"], pack="law") for n in range(2)),
        closed(sites=["bank.co.uk"], pack="law", attempts=[(GPT, "ok")]),
        closed(rating=1, sites=["twice.org"], attempts=[(GPT, "ok")]),
        closed(rating=1, attempts=[(GPT, "timeout")]),
    ]
    [job] = analyst(LearningStarted(run_id="r", task="patterns")).jobs
    record = result_of(job, cases, NOW).record
    assert {each.name: str(each.tally) for each in record.patterns} == {
        "bank.co.uk": "3 of 3",
        "law": "3 of 3",
        "solo": "3 of 5",
    }
    assert [(each.version, str(each.tally)) for each in record.prompts] == [
        ("synthesizer-1", "1 of 2")
    ]


def test_an_unreliable_model_moves_down_and_gets_its_chance_again():
    person = analyst(research__model=f"{HAIKU},{GPT}")

    ended = learn(person, "patterns", failing(HAIKU))

    assert ended.changes == (f"Models are now tried in the order {GPT}, {HAIKU}.",)
    assert new_case(person).case.opened.chain == (GPT, HAIKU)
    assert new_case(person.after(days=3)).case.opened.chain == (HAIKU, GPT)


@pytest.mark.parametrize(
    "cases",
    [
        failing(HAIKU, times=4),
        failing(HAIKU, "over_budget"),
        failing(HAIKU, "bad_key"),
        failing(LLAMA, private=True),
        failing(HAIKU, times=15) + failing(HAIKU, "ok", 3),
        [closed(attempts=[(FULL_NAMES[HAIKU], "unparsable")] * 9)],
    ],
    ids=["few", "budget", "key", "passed over", "recovered", "one case"],
)
def test_a_model_keeps_its_place_unless_it_is_at_fault_and_often(cases):
    assert chain_after(cases, HAIKU, GPT) == (HAIKU, GPT)


def test_a_local_model_sinks_below_local_ones_alone():
    other = "ollama:qwen"
    assert chain_after(failing(LLAMA), LLAMA, other, GPT) == (other, LLAMA, GPT)
    assert chain_after(failing(LLAMA), LLAMA, "ollama:big-cloud") == (LLAMA, "ollama:big-cloud")


@given(st.lists(st.tuples(st.booleans(), st.booleans(), st.booleans()), max_size=6))
def test_no_model_is_added_and_no_hosted_one_passes_a_local_one(kinds):
    chain = [str(place) for place in range(len(kinds))]
    records = [
        ProviderRecord(model=name, hosted=hosted, demoted_until=NOW + timedelta(days=demoted))
        for name, (hosted, demoted, is_recorded) in zip(chain, kinds, strict=True)
        if is_recorded
    ]
    order = reordered(chain, records, NOW)
    assert sorted(order) == chain
    for place, (hosted, *_) in enumerate(kinds):
        later_hosted = [name for name in chain[place:] if kinds[int(name)][0] and not hosted]
        assert all(order.index(str(place)) < order.index(name) for name in later_hosted)


@pytest.mark.parametrize("undo", ["steer", "reset", "expiry"])
def test_it_can_all_be_taken_back(undo):
    steer = "off" if undo == "steer" else "on"
    person = analyst(research__model=f"{HAIKU},{GPT}", learning__steer=steer)
    assert len(learn(person, "patterns", solo_fails(20) + failing(HAIKU, rating=1)).changes) == 2
    if undo == "reset":
        person.when(ExperienceReset())
    elif undo == "expiry":
        expired = HistoryExpired(before={Retention.PATTERNS: NOW + timedelta(seconds=1)})
        experience.forget(person.state.experience, expired)
    assert new_case(person).case.opened.chain == (HAIKU, GPT)
    assert route_for(person, "Who built Petra?").execution_mode == "solo"


def test_a_run_that_began_before_a_reset_starts_afresh():
    person = analyst(LearningStarted(run_id="r", task="patterns"))
    [before] = person.jobs
    [after] = person.when(ExperienceReset()).jobs
    assert (after.key != before.key, after.request.reset_at) == (True, NOW)
    person.when(result_of(before, solo_fails(), NOW)).then_nothing()


def test_a_run_that_fails_ends_once_and_keeps_what_was_known():
    person = analyst()
    learn(person, "patterns", solo_fails())
    failed = ExperienceStudied(run_id="r", revision=0, problem="No database.")
    person.when(LearningStarted(run_id="r", task="patterns"), failed).then(
        LearningEnded(run_id="r", task="patterns", problem="No database.")
    )
    person.when(failed).then_nothing()
    assert route_for(person, "Who built Petra?").execution_mode == "deep"


def test_a_run_from_days_ago_ends_without_work():
    started = new_input(LearningStarted(run_id="r", task="skills"), user="u", time=NOW, source="")
    [ended] = experience.decide(experience.Experience(), Settings(), started, NOW + timedelta(2))
    assert (type(ended), ended.changes, ended.problem) == (LearningEnded, (), "")
