"""Against a real server."""

import pytest

from crosspoll_collector.connectors.caldav import CONNECTOR
from crosspoll_common.errors import Problem
from tests.support import errands
from tests.support.radicale import PASSWORD, USERNAME, radicale, vevent, vtodo


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with radicale(tmp_path_factory.mktemp("radicale")) as started:
        started.add_calendar(
            "Work",
            vevent("Budget & café"),
            vevent("Weekly", "RRULE:FREQ=WEEKLY", start="20250107T090000Z"),
            vevent("Last year", start="20250601T100000Z"),
        )
        started.add_calendar(
            "Home",
            vevent("Dentist"),
            vtodo("Undated"),
            vtodo("Long overdue", "DUE:20250101T100000Z"),
            vtodo("Just done", "STATUS:COMPLETED", "COMPLETED:20260531T100000Z"),
            vtodo("Done long ago", "STATUS:COMPLETED", "COMPLETED:20250531T100000Z"),
        )
        yield started


async def read(server, path="", trusted=True, **options):
    options = {"url": server.url + path, "username": USERNAME, "password": PASSWORD} | options
    return await errands.read(CONNECTOR, options, trusted=trusted)


def titles(reading):
    return sorted(event.summary for event in reading.events)


@pytest.mark.parametrize("path", ["", "/.well-known/caldav", "/ada/", "/ada"])
async def test_all_calendars_are_found_from_the_server_or_the_account(server, path):
    reading = await read(server, path)
    assert (reading.kind, reading.name) == ("calendar", "ada at 127.0.0.1")
    assert titles(reading) == ["Budget & café", "Dentist", "Weekly", "Weekly", "Weekly"]
    assert [task.title for task in reading.tasks] == ["Long overdue", "Undated", "Just done"]


async def test_one_calendar_reads_the_same_by_its_address_and_by_its_name(server):
    reading = await read(server, "/ada/home")
    assert (reading.name, titles(reading)) == ("Home", ["Dentist"])
    assert await read(server, calendar="home") == reading


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"password": "old s3cret"}, "does not accept the username and password"),
        ({"calendar": "Home,Play"}, 'no calendar "Play". Choose among "Home", "Work"'),
        ({"path": "/ada/deleted/"}, "HTTP 404"),
        ({"trusted": False}, "private or local"),
    ],
)
async def test_a_failure_is_explained_without_the_password(server, options, words):
    with pytest.raises(Problem, match=words) as raised:
        await read(server, **options)
    assert "s3cret" not in str(raised.value)
