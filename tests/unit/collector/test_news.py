from datetime import timedelta

import pytest
from hypothesis import given

from crosspoll_collector.merging import keep_ids, merge
from crosspoll_collector.news import HORIZON, MOST_NEWS, find_news, still_true
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.settings import Settings
from crosspoll_events.sources import CollectorWoke, SourceRemoved
from tests.unit.collector.samples import added, at, collector, event, frame_of, read
from tests.unit.collector.strategies import calendars

NOW, TEN, THURSDAY, FAR = at("09:00"), at("10:00"), at("10:00", day=3), at("00:00", day=15)
REVIEW = event("Review", TEN)


def sync(scenario, *events):
    scenario.when_due()
    return scenario.when(read(scenario, *events))


def kinds(scenario):
    return [change.kind for change in scenario.state.news.values()]


@pytest.mark.parametrize(
    ("before", "after", "kind"),
    [
        ([], [REVIEW], "added"),
        ([event("Review", TEN, cancelled=True)], [REVIEW], "added"),
        ([REVIEW], [event("Review", at("11:00"))], "moved"),
        ([REVIEW], [event("Review", THURSDAY)], "moved"),
        ([event("Review", THURSDAY)], [REVIEW], "moved"),
        ([REVIEW], [event("Review", TEN, cancelled=True)], "cancelled"),
        ([REVIEW], [], "removed"),
        ([REVIEW], [event("Review", TEN, others_declined=True)], "deserted"),
    ],
)
def test_a_change_in_the_next_day_reaches_the_frame(before, after, kind):
    [change] = frame_of(sync(collector(*before), *after)).calendar.changes

    assert (change.kind, change.meeting.summary) == (kind, "Review")


def test_of_too_many_changes_those_that_matter_soonest_are_kept():
    flood = [event(f"Call {n}", at("11:00") + timedelta(minutes=n)) for n in range(MOST_NEWS + 5)]

    frame = frame_of(sync(collector(REVIEW), event("Review", THURSDAY), *reversed(flood)))

    kept = {change.meeting.summary for change in frame.calendar.changes}
    assert kept == {"Review", *(call.summary for call in flood[: MOST_NEWS - 1])}


NO_NEWS = {
    "added for later in the week": ([], [event("Review", THURSDAY)]),
    "added in the past": ([], [event("Review", at("08:00"))]),
    "a new block": ([], [event("Focus", TEN, kind="focus")]),
    "a new all-day event": ([], [event("Fair", at("00:00", day=1), all_day=True)]),
    "a new room": ([REVIEW], [event("Review", TEN, location="Room 4")]),
    "a new title": ([REVIEW], [event("Design review", TEN, id="Review")]),
    "a new id": ([REVIEW], [event("Review", TEN, id="another")]),
    "one's own decline": ([REVIEW], [event("Review", TEN, response="declined")]),
    "a declined meeting goes": ([event("Review", TEN, response="declined")], []),
}


@pytest.mark.parametrize(("before", "after"), NO_NEWS.values(), ids=NO_NEWS)
def test_other_changes_are_not_news(before, after):
    assert kinds(sync(collector(*before), *after)) == []


def test_the_first_read_of_any_calendar_is_not_news():
    scenario = collector(REVIEW).when(added("home"))
    scenario.when(read(scenario, event("Dentist", at("11:00")), source="home"))

    calendar = frame_of(scenario).calendar
    assert (len(calendar.next), calendar.changes) == (2, ())


def test_removing_a_calendar_is_not_news_and_takes_its_news_along():
    calendar = frame_of(sync(collector(), REVIEW).when(SourceRemoved(source_id="work"))).calendar

    assert (calendar.next, calendar.changes) == ((), ())


@pytest.mark.parametrize("new", [{"timezone": "Europe/London"}, {"email": ["me@example.com"]}])
def test_reading_again_for_a_new_zone_or_address_is_not_news(new):
    scenario = collector(REVIEW).when(SettingsChanged(settings=Settings(**new)))
    scenario.then_nothing()

    assert kinds(scenario.when(read(scenario, event("Review", at("11:00"))))) == []
    assert kinds(sync(scenario, event("Review", at("12:00")))) == ["moved"]


def test_what_lay_beyond_the_last_read_is_not_new():
    scenario = collector().after(days=30).when(CollectorWoke(overslept=True))

    assert kinds(scenario.when(read(scenario, event("Review", at("10:00", day=30))))) == []


def test_news_that_stops_being_true_is_dropped():
    scenario = sync(collector(REVIEW), event("Review", TEN, others_declined=True))

    assert kinds(sync(scenario, REVIEW)) == []


@given(calendars)
def test_a_calendar_that_only_renews_its_ids_gives_no_news(calendar):
    before = merge([calendar])
    renewed = [entry.model_copy(update={"id": entry.id.upper()}) for entry in calendar]

    assert list(find_news(before, before, FAR, NOW)) == []
    assert list(find_news(before, merge([keep_ids(calendar, renewed)]), FAR, NOW)) == []


@given(calendars, calendars)
def test_news_is_true_timely_and_one_item_a_meeting(old, new):
    after = merge([new])
    found = list(find_news(merge([old]), after, FAR, NOW))

    news = {change.meeting.id: change for change in found}
    assert len(news) == len(found)
    assert still_true(news, after, NOW) == news
    assert all(NOW < change.useful_until <= NOW + HORIZON for change in found)
    assert all(change.meeting.is_meeting and change.meeting.is_on for change in found)
