"""Against stand-ins for iCloud and Nextcloud."""

from dataclasses import replace

import httpx
import pytest

from crosspoll_collector.connectors.caldav import CONNECTOR
from crosspoll_common.errors import Problem
from tests.support import errands
from tests.support.outside import Outside, Reply
from tests.support.radicale import (
    PASSWORD,
    USERNAME,
    FakeICloud,
    FakeNextcloud,
    response,
    vevent,
    vtodo,
)

SIGN_IN = {"username": USERNAME, "password": PASSWORD}


@pytest.fixture
def nextcloud():
    with FakeNextcloud() as fake:
        fake.calendars["Personal"] = [vevent("Dentist")]
        yield fake


@pytest.fixture
def icloud():
    with FakeICloud() as fake:
        yield fake


async def read(server, path="", **options):
    return await errands.read(CONNECTOR, SIGN_IN | {"url": server.url + path} | options)


async def read_icloud(icloud, **options):
    """With the default address, which the stand-in's transport keeps on loopback."""

    def diverted(options, errand):
        client = httpx.AsyncClient(transport=icloud, trust_env=False)
        return CONNECTOR.read(options, replace(errand, web=client, service=client))

    return await errands.read(replace(CONNECTOR, read=diverted), SIGN_IN | options)


def titles(reading):
    return sorted(event.summary for event in reading.events)


async def test_icloud_is_read_on_the_accounts_own_host_despite_its_quirks(icloud):
    icloud.calendars["Home"] = [vevent("Dentist", "DTSTAMP:20260502T080000Z")]
    icloud.task_lists["Reminders"] = [vtodo("Milk")]
    reading = await read_icloud(icloud)
    assert (titles(reading), reading.warnings) == (["Dentist"], ())
    assert [task.title for task in reading.tasks] == ["Milk"]


async def test_icloud_asks_for_an_app_specific_password(icloud):
    with pytest.raises(Problem, match="app-specific"):
        await read_icloud(icloud, password="the usual one")


@pytest.mark.parametrize(
    "host",
    [
        "http://p42-caldav.icloud.com",
        "https://p42-caldav.icloud.com:8443",
        "https://p42-caldav.icloud.com.example",
        "https://p42-caldav.icloud.com.cn",
    ],
)
async def test_the_password_goes_to_no_host_that_only_looks_like_iclouds(icloud, host):
    icloud.home_host = host
    with pytest.raises(Problem, match="not given for"):
        await read_icloud(icloud)
    assert {request.headers["Host"] for request in icloud.requests} == {"caldav.icloud.com"}


@pytest.mark.parametrize(
    "path", ["", "/apps/calendar/", "/remote.php/dav/", FakeNextcloud.principal]
)
async def test_nextcloud_is_found_from_any_of_its_addresses(nextcloud, path):
    assert titles(await read(nextcloud, path)) == ["Dentist"]


async def test_nextcloud_is_found_when_its_well_known_leads_astray(nextcloud):
    with Outside() as other:
        nextcloud.well_known = other.url
        assert titles(await read(nextcloud)) == ["Dentist"]
        nextcloud.root = "/moved/"
        with pytest.raises(Problem, match=f"points to {other.url}"):
            await read(nextcloud)
    assert not other.requests


async def test_a_redirect_loop_ends(nextcloud):
    nextcloud.scripted = [Reply(status=302, headers={"Location": "/again"})] * 20
    with pytest.raises(Problem, match="redirects more than"):
        await read(nextcloud)


async def test_the_servers_addresses_tell_the_persons_answer(nextcloud):
    guests = (
        "ORGANIZER:mailto:bob@example.com",
        "ATTENDEE;PARTSTAT=DECLINED:mailto:Ada@example.com",
    )
    nextcloud.calendars["Personal"] = [vevent("Budget", *guests)]
    assert (await read(nextcloud)).events[0].response == "declined"
    nextcloud.addresses = []
    assert (await read(nextcloud)).events[0].response == "unknown"


async def test_a_malformed_object_costs_only_itself(nextcloud):
    nextcloud.calendars["Personal"] += [
        vevent("Cut short")[:-30],
        vevent("Undated", start="soon"),
        "Buy milk +home",
        vevent("Bell\x07"),
    ]
    reading = await read(nextcloud)
    assert (titles(reading), len(reading.warnings), reading.tasks) == (["Bell", "Dentist"], 3, ())


async def test_an_event_in_two_calendars_comes_once_and_order_is_no_change(nextcloud):
    nextcloud.calendars["Bills, taxes"] = [vevent("Dentist"), vevent("Rent")]
    before = await read(nextcloud)
    nextcloud.calendars = {
        name: found[::-1] for name, found in reversed(nextcloud.calendars.items())
    }
    assert titles(before) == ["Dentist", "Rent"]
    assert await read(nextcloud) == before
    assert (await read(nextcloud, calendar="Bills, taxes")).name == "Bills, taxes"


@pytest.mark.parametrize(
    "entry",
    [
        response(f"{FakeNextcloud.home}0/", status="507 Insufficient Storage"),
        response("/b.ics", status="403 Forbidden"),
        response("/b.ics", "<C:calendar-data/>", status="500 Internal Server Error"),
    ],
)
async def test_a_partial_answer_is_not_believed(nextcloud, entry):
    nextcloud.also_reported = [entry]
    with pytest.raises(Problem, match="only a part"):
        await read(nextcloud)


async def test_an_object_that_was_deleted_meanwhile_is_just_absent(nextcloud):
    nextcloud.also_reported = [response("/b.ics", status="404 Not Found")]
    assert titles(await read(nextcloud)) == ["Dentist"]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply(b'<multistatus xmlns="DAV:"><response>', 207), "garbled"),
        (Reply(b'<!DOCTYPE a [<!ENTITY b "c">]><multistatus xmlns="DAV:"/>', 207), "garbled"),
        (Reply(b"<html>Welcome</html>"), "serves no CalDAV"),
        (Reply(status=503), "out of order"),
    ],
)
async def test_a_server_that_speaks_no_caldav_is_explained(nextcloud, reply, words):
    nextcloud.scripted = [reply] * 3
    with pytest.raises(Problem, match=words):
        await read(nextcloud)


def test_a_new_password_is_the_same_source_and_another_account_or_calendar_is_not():
    def identity(**options):
        return CONNECTOR.identity(CONNECTOR.options.parse(SIGN_IN | options))

    assert identity() == identity(password="new", url="caldav.icloud.com")
    assert len({identity(), identity(username="bob"), identity(calendar="Work")}) == 3
