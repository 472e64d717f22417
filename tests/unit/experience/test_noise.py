"""Seeded trials: chance seldom steers, and a real difference does."""

import itertools
from random import Random

from crosspoll_analyst.experience import records, reliability
from crosspoll_analyst.experience.past import outcomes_of
from crosspoll_analyst.experience.reviewing import review
from tests.unit.analyst.casework import NOW
from tests.unit.experience.history import closed

WORDS = ["".join(letters) + "x" for letters in itertools.product("bcdfghk", "aiou", "mnp")]
SITES = [f"site{number}.org" for number in range(12)]


def share_steered(trial, times):
    return sum(bool(trial(Random(seed))) for seed in range(times)) / times


def routes(solo, deep, each=20):
    """Whether any of the looks, one after every five cases of each mode, steers."""
    made = {
        (mode, good): outcomes_of([closed(rating=5 if good else 1, mode=mode)])[0]
        for mode in (None, "deep")
        for good in (True, False)
    }

    def trial(random):
        rates = [(None, solo), ("deep", deep)] * each
        outcomes = [made[mode, random.random() < rate] for mode, rate in rates]
        return any(list(records.lessons(outcomes[:n])) for n in range(10, 2 * each + 1, 10))

    return trial


def model(answers):
    made = {True: closed(attempts=[("m", "ok")]), False: closed(attempts=[("m", "timeout")])}

    def trial(random):
        cases = [made[random.random() < answers] for _ in range(20)]
        looks = (reliability.record_of("m", "m", cases[:n], hosted=True) for n in (5, 10, 15, 20))
        return any(record.demoted_until for record in looks)

    return trial


def skills(on_subject):
    """100 cases whose sites, modes and ratings owe nothing to their words, and a few that do."""

    def case(random, *words, **habit):
        question = " ".join([*words, *random.choices(WORDS, _zipf(WORDS), k=3)])
        by_chance = {
            "sites": random.choices(SITES, _zipf(SITES), k=2),
            "mode": "deep" if random.random() < 0.2 else None,
        }
        return closed(question, 5 if random.random() < 0.85 else 2, **by_chance | habit)

    def trial(random):
        order = random.sample([False] * 100 + [True] * on_subject, 100 + on_subject)
        cases = [case(random, "visa", sites=["gov.org"]) if on else case(random) for on in order]
        found = review((), outcomes_of(cases), NOW)
        return [s for s in found if not on_subject or s.preferred_sources == ("gov.org",)]

    return trial


def _zipf(items):
    return [1 / rank for rank in range(1, len(items) + 1)]


def test_equal_modes_seldom_change_a_route_and_a_far_better_one_does():
    assert share_steered(routes(0.5, 0.5), 400) <= 0.03
    assert share_steered(routes(0.3, 0.9), 100) >= 0.8


def test_a_model_with_the_odd_failure_keeps_its_place_and_a_bad_one_loses_it():
    assert share_steered(model(0.9), 400) <= 0.01
    assert share_steered(model(0.3), 100) >= 0.9


def test_chance_seldom_makes_a_skill_and_a_real_subject_does():
    assert share_steered(skills(0), 40) <= 0.1
    assert share_steered(skills(10), 20) >= 0.7
