"""No sequence of predictions, answers, redeliveries and clock changes breaks a limit."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosspoll_safety import review
from tests.unit.safety.lagging import SERVICES
from tests.unit.safety.lives import Life
from tests.unit.safety.oracle import Oracle

seeds = st.integers(0, 2**32)


def broken_in(seed, *, lagging=False):
    return Oracle(Life(seed, lagging=lagging).live()).broken()


def is_caught(promise):
    return any(promise in broken_in(seed) for seed in range(60))


@settings(max_examples=80)
@given(seeds)
def test_no_life_breaks_a_promise(seed):
    assert broken_in(seed) == set()


@settings(max_examples=120)
@given(seeds)
def test_no_life_breaks_a_promise_when_services_and_the_worker_fall_behind(seed):
    assert broken_in(seed, lagging=True) == set()


@pytest.mark.parametrize("rail", ["hourly_limit", "daily_limit", "burst_limit", "min_interval"])
def test_the_oracle_notices_a_limit_that_is_switched_off(rail, monkeypatch):
    def all_but_that(*args, real=review.limits_for, **kwargs):
        return [limit for limit in real(*args, **kwargs) if limit.rail != rail]

    monkeypatch.setattr(review, "limits_for", all_but_that)
    assert is_caught(rail)


@pytest.mark.parametrize("rail", ["muted", "exact_rejection", "confidence"])
def test_the_oracle_notices_a_gate_that_is_switched_off(rail, monkeypatch):
    def all_but_that(*args, real=review.gates):
        return [check for check in real(*args) if check.rail != rail]

    monkeypatch.setattr(review, "gates", all_but_that)
    assert is_caught(rail)


def test_the_oracle_notices_quiet_hours_that_are_switched_off(monkeypatch):
    monkeypatch.setattr(review, "quiet_until", lambda *_: None)
    assert is_caught("quiet_hours")


@settings(max_examples=15)
@given(seeds)
def test_a_rebuild_takes_a_log_from_which_any_events_have_expired(seed):
    random = Random(seed)
    log = [record.event() for record in Life(seed, lagging=True).live().log]
    for share_kept in (0.1, 0.5, 0.9):
        kept = [event for event in log if random.random() < share_kept]
        for rules in SERVICES:
            state = rules.state()
            for event in kept:
                if type(event.data) in rules.consumes | rules.emits:
                    rules.evolve(state, event)
                    assert all(table in rules.tables for table, *_ in rules.project(event))
            assert state.load(state.dump(), state.version).dump() == state.dump()
