"""Old events expire, so a rebuild meets events whose predecessors are gone."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosspoll_collector.rules import RULES as COLLECTOR
from crosspoll_events.cards import CardAnswered
from crosspoll_events.sources import SourceRemoved
from crosspoll_predictor.rules import rules_with
from tests.support.calendars import calendar, meeting
from tests.unit.collector.samples import at
from tests.unit.days.life import eventful_day

SERVICES = pytest.mark.parametrize("rules", [COLLECTOR, rules_with({})], ids=lambda r: r.name)


@pytest.fixture(scope="module")
def simulation():
    life = eventful_day().until("2026-06-02 05:50")
    life.save("a.ics", calendar(meeting("Flight", at("06:00", day=1), "LOCATION:Gate 9")))
    life.simulation.tell(CardAnswered(card_id=life.cards()[-1].id, answer="accept"))
    life.set(timezone="Europe/Berlin").simulation.tell(SourceRemoved(source_id="todo.txt"))
    return life.down("09:00", "15:00").until("16:00").simulation


def rebuilt(rules, events):
    state = rules.state()
    for event in events:
        rules.evolve(state, event)
        rules.timer.due(state)
        list(rules.jobs(state))
    return state


@SERVICES
def test_the_whole_log_rebuilds_the_live_state(rules, simulation):
    events = simulation.events(*rules.consumes, *rules.emits)

    assert rebuilt(rules, events).dump() == simulation.users[rules.name].state.dump()


@SERVICES
@settings(max_examples=50)
@given(chance=st.randoms(use_true_random=True), share=st.floats(0.1, 0.95))
def test_any_part_of_the_log_rebuilds_a_state_that_can_be_stored(rules, simulation, chance, share):
    events = simulation.events(*rules.consumes, *rules.emits)

    stored = rebuilt(rules, [event for event in events if chance.random() < share]).dump()

    assert rules.state.load(stored, rules.state.version).dump() == stored
