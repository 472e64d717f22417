"""How a quota is shared, whoever asks and in whatever order."""

from hypothesis import given
from hypothesis import strategies as st

from crosspoll_common.shares import leaves_enough
from crosspoll_outside.plans import Plan

PEOPLE = 4
sizes = st.integers(2 * PEOPLE, 120)
askers = st.lists(st.integers(0, PEOPLE - 1), max_size=150)


def ask_of_the_day(plan, calls, person, left=1):
    kept, open_to_all = plan.today(calls[:person] + calls[person + 1 :], left)
    granted = sum(calls) < plan.daily and (calls[person] < kept or sum(calls) < open_to_all)
    calls[person] += granted
    return granted


def ask_of_the_room(size, held, person, left=1):
    free = size - sum(held)
    granted = free > 0 and leaves_enough(held[person], 1, free, left)
    held[person] += granted
    return granted


@given(sizes, askers, st.integers(0, PEOPLE - 1))
def test_whatever_the_others_take_each_is_sure_of_their_part_of_a_day(daily, order, late):
    plan, calls = Plan(daily=daily), [0] * PEOPLE
    for person in order + [each for each in range(PEOPLE) if each != late] * daily:
        ask_of_the_day(plan, calls, person)
    while ask_of_the_day(plan, calls, late):
        pass
    assert calls[late] >= daily // (2 * PEOPLE)
    assert sum(calls) == daily


@given(sizes, st.floats(0, 1))
def test_someone_alone_has_the_whole_day_at_any_hour(daily, left):
    plan, calls = Plan(daily=daily), [0]
    assert all(ask_of_the_day(plan, calls, 0, left) for _ in range(daily))


@given(sizes, askers)
def test_nothing_is_kept_from_anyone_as_the_period_ends(size, order):
    calls, held = [0] * PEOPLE, [0] * PEOPLE
    for person in order:
        ask_of_the_day(Plan(daily=size), calls, person)
        ask_of_the_room(size, held, person)
    for _ in range(size):
        ask_of_the_day(Plan(daily=size), calls, 0, left=1 / 12)
        ask_of_the_room(size, held, 0, left=1 / 12)
    assert sum(calls) == sum(held) == size


@given(sizes, askers)
def test_those_who_hold_some_leave_room_for_a_newcomer_and_little_more(size, order):
    held = [1] * PEOPLE
    for person in order + [*range(PEOPLE)] * size:
        ask_of_the_room(size, held, person)
    assert 1 <= size - sum(held) <= size / 5 + 1


@given(st.integers(1, 10**8), st.integers(1, 10**8), st.integers(1, 10**8), st.floats(0, 1))
def test_whoever_holds_less_is_never_refused_first(own, wanted, free, left):
    assert leaves_enough(own - 1, wanted, free, left) >= leaves_enough(own, wanted, free, left)
