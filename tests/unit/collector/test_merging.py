import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosspoll_collector.merging import keep_ids, likeness, merge
from tests.unit.collector.samples import at, event
from tests.unit.collector.strategies import calendars

TEN = at("10:00")


@pytest.mark.parametrize(
    "copy",
    [event("Busy", TEN, id="Review", kind="busy"), event(" REVIEW ", TEN, id="another")],
    ids=["same id", "same time and title"],
)
def test_copies_in_two_calendars_are_one_meeting(copy):
    assert merge([[event("Review", TEN)], [copy]]) == [event("Review", TEN)]


def test_different_meetings_at_one_time_stay_apart():
    assert len(merge([[event("Review", TEN)], [event("Dentist", TEN)]])) == 2


@pytest.mark.parametrize("copy_id", ["Review", "another"])
@pytest.mark.parametrize("order", [list, reversed])
def test_a_decline_in_any_calendar_wins(copy_id, order):
    accepted = event("Review", TEN, response="accepted", revision=3)
    declined = event("Review", TEN, id=copy_id, response="declined")

    [merged] = merge(order([[accepted], [declined]]))

    assert not merged.is_on


def test_declining_a_duplicate_invitation_keeps_the_meeting():
    duplicate = event("Review", TEN, id="duplicate", response="declined")

    [merged] = merge([[duplicate, event("Review", TEN, response="accepted")]])

    assert merged.response == "accepted"


def test_the_latest_revision_says_when_it_is():
    [merged] = merge([[event("Review", TEN)], [event("Review", at("14:00"), revision=1)]])

    assert merged.start == at("14:00")


def test_an_often_edited_placeholder_does_not_hide_the_real_meeting():
    placeholder = event("Review", TEN, id="placeholder", kind="free", revision=7)

    [merged] = merge([[placeholder], [event("Review", TEN)]])

    assert merged.is_meeting


def test_details_are_taken_from_whichever_copy_has_them():
    link = "https://example.com/join"

    [merged] = merge([[event("Review", TEN, location="Room 4")], [event("Review", TEN, url=link)]])

    assert (merged.location, merged.url) == ("Room 4", link)


def test_a_cancelled_meeting_spares_its_replacement():
    agenda = merge([[event("Review", TEN, cancelled=True), event("Review", TEN, id="new")]])

    assert [entry.id for entry in agenda if entry.is_on] == ["new"]


def test_a_feed_that_invents_ids_keeps_the_first_ones():
    old = [event("Review", TEN, id="a")]
    new = [event("Review", TEN, id="b"), event("Lunch", at("12:00"), id="c")]

    assert [entry.id for entry in keep_ids(old, new)] == ["a", "c"]


@given(st.lists(calendars, max_size=3))
def test_an_agenda_is_in_order_and_holds_nothing_twice(sources):
    agenda = merge(sources)

    live = [likeness(entry) for entry in agenda if not entry.cancelled]
    assert len(set(live)) == len(live)
    assert len({entry.id for entry in agenda}) == len(agenda)
    assert [entry.start for entry in agenda] == sorted(entry.start for entry in agenda)
    assert merge([agenda]) == agenda


@given(calendars)
def test_adding_a_calendar_twice_changes_nothing(calendar):
    assert merge([calendar, calendar]) == merge([calendar])


@given(calendars, calendars)
def test_keeping_ids_changes_nothing_else_and_repeats_none(old, new):
    kept = keep_ids(old, new)

    assert list(map(likeness, kept)) == list(map(likeness, new))
    assert len({entry.id for entry in kept}) == len(new)
