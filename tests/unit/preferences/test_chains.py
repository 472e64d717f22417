"""Workflows."""

from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosspoll_events.cards import CardRaised
from crosspoll_events.preferences import PreferenceReviewed
from crosspoll_preferences.chains import MOST_RUNS
from tests.unit.preferences.hooks import LAST_WEEK, guided, learner, named, reported, runs
from tests.unit.router.world import World


def chains(scenario):
    known = scenario.state.chains.known.values()
    return sorted("".join(step.plugin for step in c.steps) for c in known if c.in_force)


@pytest.mark.parametrize(
    ("hooks", "found"),
    [
        (runs("ab"), ["ab"]),
        (runs("ab", 2), []),
        (runs("ab", gap=5), ["ab"]),
        (runs("ab", gap=5.1), []),
        (runs("Ab"), []),
        (runs("aB"), []),
        (runs("ab", 2) + runs("aB", 1, hour=5), []),
        (runs("aa"), []),
        (runs("aab"), ["ab"]),
        (runs("abc"), ["abc"]),
        (runs("abcdef"), ["abcd", "def"]),
        (runs("abababab", 1), ["ab"]),
        (runs("axb", 1) + runs("ayb", 1, hour=1) + runs("azb", 1, hour=2), ["ab"]),
        (runs("ab") + runs("a", hour=5), []),
        (runs("ab", 2) + runs("a", 4, hour=5) + runs("ab", 1, hour=20), ["ab"]),
        (runs("ab", 2) + runs("a", 5, hour=5) + runs("ab", 1, hour=20), []),
        (runs("ab") + runs("a", 9, hour=5) + runs("ab", hour=20), ["ab"]),
    ],
)
def test_a_chain_is_three_successes_within_five_minutes(hooks, found):
    assert chains(learner(hooks)) == found


def test_a_chain_is_as_confident_as_its_weakest_link_and_is_a_memory():
    scenario = learner(runs("abc", 4, company="Acme"), runs("abC", 1, hour=9, company="acme"))

    assert named(scenario, "a run → b run → c run").confidence == 0.6667
    assert "then c run" in guided(scenario, "b", "run").instructions[0]
    assert guided(scenario, "c", "run").instructions == ()
    [memory] = guided(scenario, about="Lunch at Acme").memories
    assert (memory.category, memory.confidence) == ("workflow", 67)


LIFE = runs("abc") + runs("aB", 1, hour=4) + runs("de", hour=5)


@settings(max_examples=25)
@given(st.permutations(LIFE), st.integers(0, len(LIFE)))
def test_the_order_of_reporting_makes_no_difference(shuffled, cut):
    scenario = learner(shuffled[:cut]).when(reported(shuffled[cut:]))

    assert scenario.state.chains.known == learner(LIFE).state.chains.known


def test_a_rare_chain_outlasts_the_runs_that_are_kept():
    scenario = learner(runs("ab", 2), runs("x", MOST_RUNS + 50, hour=3))

    assert len(scenario.state.chains.runs) == MOST_RUNS
    assert chains(scenario.when(reported(runs("ab", 1, hour=999)))) == ["ab"]


def test_a_chain_that_forms_step_by_step_is_offered_once_and_whole():
    scenario, offers = learner(), []
    scenario.now = LAST_WEEK
    for hook in runs("abc", 5):
        scenario.now = hook.time + timedelta(seconds=1)
        decided = scenario.when(reported([hook])).decisions
        offers += [each.prediction.prediction for each in decided if isinstance(each, CardRaised)]

    assert ["a run → b run → c run" in offer for offer in offers] == [True]


@pytest.mark.parametrize(("misses", "cards"), [(1, 1), (2, 0)])
def test_a_chain_that_is_seldom_followed_is_not_worth_a_card(misses, cards):
    scenario = learner(runs("ab", 2), runs("a", misses, hour=5), runs("ab", 1, hour=20))

    assert sum(isinstance(each, CardRaised) for each in scenario.decisions) == cards


@pytest.mark.parametrize(("answer", "status"), [("accept", "approved"), ("dismiss", "rejected")])
def test_the_card_passes_the_rails_and_its_answer_is_a_review(answer, status):
    world = World(**{"delivery.quiet_hours": "11:00-14:00"}).tell(reported(runs("ab")))
    assert world.cards() == []

    [card] = world.wait(hours=3).cards()
    world.answer(card.id, answer).tell(reported(runs("ab", hour=9))).wait(hours=1)
    [chain] = world.simulation.users["preferences"].state.chains.known.values()
    assert (chain.status, chain.observations, len(world.cards())) == (status, 6, 1)


def test_a_rejected_chain_does_not_come_back_as_part_of_a_longer_one():
    scenario = learner(runs("ab"))
    rejected = named(scenario, "a run → b run")
    scenario.when(PreferenceReviewed(preference_id=rejected.id, approved=False))

    assert chains(scenario.when(reported(runs("abc", hour=10), runs("xy", hour=20)))) == ["xy"]
