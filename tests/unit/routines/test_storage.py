from datetime import UTC, timedelta, timezone
from random import Random

import pytest

from crosspoll_predictor.routines import Routines, journal, relearn
from tests.unit.routines.lives import BERLIN, at, did, emails, learned, noise
from tools.routines.people import KINDS, person


def reloaded(routines):
    return Routines.model_validate_json(routines.model_dump_json(exclude_none=True))


def everything_said(routines, now, zone=BERLIN):
    return (
        routines.patterns(now, zone),
        routines.expectations(now, zone),
        routines.guess(now, zone),
        routines.forecast([now], zone),
    )


def test_an_empty_model_has_nothing_to_say():
    assert everything_said(Routines(), at(0)) == ([], [], None, [[]])


@pytest.mark.parametrize("seed", range(0, len(KINDS), 2))
def test_a_model_that_is_reloaded_at_every_step_equals_one_that_never_was(seed):
    kept, stored, life = Routines(), Routines(), person(seed)[:60]
    for activity in life:
        kept.observe(activity, UTC)
        stored.observe(activity, UTC)
        stored = reloaded(stored)
    assert stored.model_dump_json() == kept.model_dump_json()
    assert everything_said(stored, life[-1].time, UTC) == everything_said(kept, life[-1].time, UTC)


def test_asking_changes_nothing():
    routines = learned(emails(range(14)))
    before = routines.model_dump_json()
    everything_said(routines, at(14))
    assert routines.model_dump_json() == before


def test_relearning_equals_living_through_it():
    life, lived = emails(range(14)), Routines()
    for activity in life[:10]:
        lived.observe(activity, BERLIN)
    [pattern] = lived.patterns(at(10), BERLIN)
    lived.forget(pattern.id, at(10))
    for activity in life[10:]:
        lived.observe(activity, BERLIN)
    assert relearn(reversed(life), BERLIN, {pattern.id: at(10)}) == lived


def test_relearning_stops_where_it_is_abandoned():
    life, abandoned = emails(range(14)), iter([False, False, True])
    assert relearn(life, BERLIN, {}, lambda: next(abandoned)) == learned(life[:2])


def test_an_activity_that_comes_late_still_counts_and_a_repeat_does_not():
    life = emails(range(14))
    routines = learned(life[:5], life[6:])
    routines.observe(life[5], BERLIN)
    assert routines.latest == life[-1].time
    assert routines.patterns(at(14), BERLIN)[0].occurrences == 14
    before = routines.model_dump_json()
    for activity in life[5], life[-1]:
        routines.observe(activity, BERLIN)
    assert routines.model_dump_json() == before


@pytest.mark.parametrize("seed", range(3))
def test_any_order_zone_and_gap_gives_probabilities(seed):
    dice, routines, time = Random(seed), Routines(), at(0)
    for _ in range(150):
        minutes = dice.choices([0, 1, 30, 1440, -600, -(10**6), 10**6], [9, 9, 40, 40, 5, 1, 1])[0]
        time += timedelta(minutes=minutes)
        zone = timezone(timedelta(hours=dice.choices([0, -12, 14], [20, 1, 1])[0]))
        kind = dice.choice(["action", "work", "task", "arrival", "departure", "cue"])
        until = time + timedelta(minutes=dice.choice([-5, 0, 0, 30, 10**5]))
        place = dice.choice(["", "", "gym"])
        routines.observe(
            did(dice.choice(["a", "A", "b", ""]), time, kind, until=until, place=place), zone
        )
        if dice.random() < 0.3:
            patterns, expectations, _, [forecast] = everything_said(routines, time, zone)
            assert all(0 <= each.probability <= 1 for each in [*expectations, *forecast])
            assert all(0 < each.confidence < 1 for each in patterns)
    assert reloaded(routines) == routines


def test_cues_alone_take_next_to_no_room():
    routines = learned(did(f"a meeting with {n} is near", at(n), "cue") for n in range(50))
    assert len(routines.model_dump_json()) < 500


def test_nothing_is_kept_past_its_retention():
    routines = learned(emails(range(14)), [did("walk", at(200))])
    assert "email" not in routines.model_dump_json()


def test_a_flood_of_one_off_names_does_not_evict_a_habit(monkeypatch):
    monkeypatch.setattr(journal, "MOST_NAMES", 10)
    routines = learned(emails(range(21)), noise(range(21), kinds=10**6))
    assert len(routines.journal.names) == 10
    assert routines.patterns(at(21), BERLIN)[0].occurrences == 21


def test_a_busy_life_stays_small():
    routines = learned(emails(range(3)))
    for n in range(journal.MOST_ENTRIES + 100):
        routines.journal.record(did(f"open application {n % 190}", at(3, plus=n)), BERLIN)
    assert len(routines.journal.entries()) == journal.MOST_ENTRIES
    assert len(routines.model_dump_json()) < 90_000


def test_evidence_from_a_release_with_other_signals_is_set_aside():
    routines = learned(emails(range(21)))
    for forecaster in routines.next_action, routines.within_hour:
        forecaster.terms, forecaster.packed = "another", "AAAA"
    routines.observe(did("check email", at(21, "08:30")), BERLIN)
    assert routines.expectations(at(22), BERLIN)[0].probability >= 0.7
