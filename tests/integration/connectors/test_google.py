from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from crosspoll_collector.connectors.google import CONNECTOR, tokens
from crosspoll_collector.readers import read_source
from crosspoll_common.errors import Problem
from tests.support import errands
from tests.support.errands import NOW
from tests.support.google import FakeGoogle, event, refusal, time
from tests.support.outside import Reply
from tests.support.radicale import ics

ME = {"email": "me@example.com", "self": True}
BOB = {"email": "bob@example.com", "displayName": 'Bob "B": Ng; Jr', "responseStatus": "accepted"}
ROOM = {"email": "room@example.com", "resource": True}
GRANT = Reply({"access_token": "ya29.s3cret", "expires_in": 3599})


@pytest.fixture
def google(monkeypatch):
    monkeypatch.setattr(tokens, "RETRY_PAUSES", (0, 0))
    with FakeGoogle() as fake:
        yield fake


async def read(google, options=None, **errand):
    options = google.options | (options or {})
    return await errands.read(CONNECTOR, options, config=google.config, **errand)


async def only(google, *, me=(), **fields):
    google.events = [event("e", "Budget") | fields]
    [found] = (await read(google, me=me)).events
    return found


def occurrence(planned, start=None):
    begins = datetime.fromisoformat(start or planned)
    return event(
        f"s_{planned}",
        "Standup",
        begins.isoformat(),
        (begins + timedelta(hours=1)).isoformat(),
        iCalUID="s@google.com",
        recurringEventId="s",
        originalStartTime=time(planned, "Asia/Tokyo"),
    )


def from_feed(*feeds):
    window = {"start": NOW - timedelta(days=7), "end": NOW + timedelta(days=15)}
    return read_source("".join(feeds).encode(), zone=ZoneInfo("UTC"), **window).events


async def test_guests_are_listed_without_rooms_and_the_person(google):
    found = await only(google, organizer=BOB, attendees=[ME, ROOM, BOB], sequence=3)
    assert [(p.name, p.email) for p in found.people] == [(BOB["displayName"], BOB["email"])]
    assert (found.people_count, found.revision) == (1, 3)


@pytest.mark.parametrize("answer", ["accepted", "tentative", "declined", "needsAction"])
async def test_the_answer_is_that_of_the_guest_marked_self(google, answer):
    found = await only(google, organizer=BOB, attendees=[BOB, ME | {"responseStatus": answer}])
    assert found.response == answer.replace("needsAction", "unanswered")


async def test_in_a_colleagues_calendar_their_answer_is_not_the_persons(google):
    google.access_role = "reader"
    guests = [
        BOB | {"self": True, "responseStatus": "declined"},
        {"email": "me@example.com", "responseStatus": "accepted"},
    ]
    assert (await only(google, me=["me@example.com"], attendees=guests)).response == "accepted"


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        ({"eventType": "default"}, "meeting"),
        ({"eventType": "fromGmail"}, "meeting"),
        ({"eventType": "notInventedYet"}, "meeting"),
        ({"eventType": "birthday"}, "free"),
        ({"eventType": "workingLocation"}, "free"),
        ({"eventType": "focusTime"}, "focus"),
        ({"eventType": "outOfOffice"}, "away"),
        ({"transparency": "transparent"}, "free"),
        ({"summary": "Deep work"}, "focus"),
        ({"summary": None, "visibility": "private"}, "busy"),
    ],
)
async def test_blocks_are_told_from_meetings(google, fields, kind):
    assert (await only(google, **fields)).kind == kind


@pytest.mark.parametrize(
    ("fields", "url"),
    [
        ({"hangoutLink": "https://meet.google.com/abc"}, "https://meet.google.com/abc"),
        (
            {
                "conferenceData": {
                    "entryPoints": [{"entryPointType": "video", "uri": "https://v.example/1"}]
                }
            },
            "https://v.example/1",
        ),
        ({"description": 'Hi\n<a href="https://zoom.us/j/1">Join</a>'}, "https://zoom.us/j/1"),
        ({"hangoutLink": "javascript:alert(1)"}, ""),
    ],
)
async def test_the_join_link_is_found(google, fields, url):
    assert (await only(google, **fields)).url == url


async def test_an_all_day_event_runs_from_midnight_to_midnight_in_the_persons_zone(google):
    google.events = [event("e", "Fair", "2026-06-02", "2026-06-03")]
    [found] = (await read(google, zone="Asia/Tokyo")).events
    assert (found.start, found.all_day) == (datetime.fromisoformat("2026-06-02T00:00+09"), True)
    assert found.end - found.start == timedelta(days=1)


async def test_events_equal_those_from_the_same_calendars_feed_even_when_moved(google):
    google.events = [
        event("e", "Budget"),
        occurrence("2026-06-01T23:00:00Z"),  # Already the 2nd in Tokyo.
        occurrence("2026-06-02T23:00:00Z", start="2026-06-05T12:00:00Z"),
    ]
    standup = ("VEVENT", "s@google.com", "SUMMARY:Standup", "DURATION:PT1H")
    assert (await read(google)).events == from_feed(
        ics(
            "VEVENT", "e@google.com", "SUMMARY:Budget", "DTSTART:20260601T100000Z", "DURATION:PT30M"
        ),
        ics(*standup, "DTSTART;TZID=Asia/Tokyo:20260602T080000", "RRULE:FREQ=DAILY;COUNT=2"),
        ics(*standup, "RECURRENCE-ID;TZID=Asia/Tokyo:20260603T080000", "DTSTART:20260605T120000Z"),
    )


async def test_ids_match_the_feeds_in_hourly_and_all_day_series_too(google):
    day = event("d_1", "Bins", "2026-06-03", "2026-06-04", originalStartTime=time("2026-06-03"))
    google.events = [occurrence(f"2026-06-01T{hour}:00:00Z") for hour in (10, 11)]
    google.events += [day | {"iCalUID": "d"}]
    feed = from_feed(
        ics("VEVENT", "s@google.com", "DTSTART:20260601T100000Z", "RRULE:FREQ=HOURLY;COUNT=2"),
        ics("VEVENT", "d", "DTSTART;VALUE=DATE:20260603", "RRULE:FREQ=WEEKLY;COUNT=1"),
    )
    assert [found.id for found in (await read(google)).events] == [found.id for found in feed]


async def test_a_cancelled_event_is_marked_and_a_bare_id_is_just_absent(google):
    google.events = [event("e", "Off", status="cancelled"), {"id": "x", "status": "cancelled"}]
    reading = await read(google)
    assert ([found.cancelled for found in reading.events], reading.warnings) == ([True], ())


async def test_the_old_time_of_a_series_does_not_cancel_its_new_one(google):
    old = occurrence("2026-06-01T10:00:00Z") | {"status": "cancelled"}
    google.events = [old, occurrence("2026-06-01T11:00:00Z")]
    assert [found.cancelled for found in (await read(google)).events] == [False]


async def test_a_malformed_event_costs_only_itself(google):
    google.events = [event("a", "Odd", "Tomorrow"), event("b", "Fine", novelty=1)]
    reading = await read(google)
    assert [found.summary for found in reading.events] == ["Fine"]
    assert '"Odd"' in reading.warnings[0]


async def test_pages_are_followed_past_an_empty_one_and_order_is_no_change(google):
    google.page_size, google.events = 2, [event(f"e{n}", f"Talk {n}") for n in range(5)]
    before = await read(google)
    google.events.reverse()
    google.scripted = [Reply({"items": [], "nextPageToken": "0"})]
    assert len(before.events) == 5
    assert await read(google) == before


async def test_several_calendars_give_a_shared_event_once(google):
    google.events = [event("a", "Shared")]
    google.other_calendars["en#team@example.com"] = [event("a", "Shared"), event("b", "Theirs")]
    reading = await read(google, {"calendar": "primary, en#team@example.com"})
    assert sorted(found.summary for found in reading.events) == ["Shared", "Theirs"]
    assert reading.name == "en#team@example.com, me@example.com"


async def test_an_access_token_is_kept_until_it_expires_or_is_refused(google):
    await read(google)
    await read(google, now=NOW + timedelta(minutes=30))
    assert len(google.access_tokens) == 1
    await read(google, now=NOW + timedelta(hours=1))
    assert len(google.access_tokens) == 2
    google.access_tokens.clear()
    await read(google, now=NOW + timedelta(hours=1))
    assert len(google.access_tokens) == 1


async def test_passing_trouble_is_retried(google):
    google.scripted = [Reply({"error": "internal_failure"}, 400), Reply(status=503)]
    await read(google)
    google.scripted = [refusal(403, "rateLimitExceeded"), refusal(429, "rateLimitExceeded")]
    assert (await read(google)).name == "me@example.com"


@pytest.mark.parametrize(
    ("options", "replies", "words"),
    [
        ({"refresh_token": "old-s3cret"}, [], "Add the source again"),
        ({"refresh_token": ""}, [], "not been signed in"),
        ({"client_secret": "old-s3cret"}, [], "client_id and client_secret"),
        ({"calendar": "primary,Work"}, [], 'no calendar "Work"'),
        ({}, [Reply(status=503)] * 3, "Try again later"),
        ({}, [GRANT, *[refusal(403, "rateLimitExceeded")] * 3], "Try again later"),
        ({}, [GRANT, refusal(403, "accessNotConfigured")], "Enable it"),
        ({}, [GRANT, refusal(403, "insufficientPermissions")], "allow it"),
        ({}, [GRANT, Reply({})], "not what its API should send"),
        ({}, [GRANT, *[Reply({"items": [], "nextPageToken": "0"})] * 40], "over 40 pages"),
    ],
)
async def test_a_failure_is_explained_without_a_secret(google, options, replies, words):
    google.scripted = list(replies)
    with pytest.raises(Problem, match=words) as raised:
        await read(google, options)
    assert "s3cret" not in str(raised.value)


def test_a_new_consent_is_the_same_source_and_another_calendar_or_name_is_not():
    def identity(**options):
        given = {"client_id": "a", "client_secret": "b"} | options
        return CONNECTOR.identity(CONNECTOR.options.parse(given))

    assert identity() == identity(refresh_token="new", client_id="other")
    assert len({identity(), identity(name="Work"), identity(calendar="team")}) == 3
