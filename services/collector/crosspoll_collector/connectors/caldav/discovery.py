"""Finds an account's calendars from any address that a person may have (RFC 6764, RFC 4791)."""

from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote

import httpx

from crosspoll_collector.connectors import api
from crosspoll_collector.connectors.caldav.dav import Dav, Elsewhere, Gone, NotServed, Resource

_PRINCIPAL = "d:current-user-principal"
_HOMES = "c:calendar-home-set"
_ADDRESSES = "c:calendar-user-address-set"
_COMPONENTS = "c:supported-calendar-component-set"
_DESCRIPTION = ("d:resourcetype", "d:displayname", _COMPONENTS)


@dataclass(frozen=True)
class Calendar:
    url: httpx.URL
    name: str
    components: frozenset[str]


@dataclass(frozen=True)
class Account:
    calendars: list[Calendar]
    addresses: list[str]
    """By which invitations name the person."""


async def discover(dav: Dav, url: httpx.URL) -> Account:
    # Nextcloud in a folder, or behind a proxy, often has no working .well-known.
    nextcloud = url.copy_with(path=url.path.rstrip("/") + "/remote.php/dav/")
    failures = []
    for door in (url, url.join("/.well-known/caldav"), nextcloud):
        try:
            start = await dav.propfind(door, *_DESCRIPTION, _PRINCIPAL, _HOMES)
        except NotServed as failure:
            failures.append(failure)
            # A calendar that was deleted must not turn into all the others.
            if isinstance(failure, Gone) and door is url and _names_a_collection(url):
                raise
            continue
        if start and (account := await _account(dav, start[0])):
            return account
    failures.append(NotServed(f"{url.host} names no calendars here. Check the address."))
    raise next((failure for failure in failures if isinstance(failure, Elsewhere)), failures[0])


def _names_a_collection(url: httpx.URL) -> bool:
    """One folder deep may still be where a server is installed."""
    return "/" in url.path.strip("/")


async def _account(dav: Dav, start: Resource) -> Account | None:
    principal = await _principal(dav, start)
    addresses = [text for found in principal for text in found.texts(f"{_ADDRESSES}/d:href")]
    if calendars := _calendars([start]):
        return Account(calendars, addresses)
    homes = start.links(_HOMES) or [url for found in principal for url in found.links(_HOMES)]
    for home in homes:
        calendars += _calendars(await dav.propfind(home, *_DESCRIPTION, depth=1))
    if not homes:
        with suppress(NotServed):  # It may be a home itself, on a server without principals.
            calendars = _calendars(await dav.propfind(start.base, *_DESCRIPTION, depth=1))
    calendars.sort(key=lambda calendar: (calendar.name, calendar.url.path))
    return Account(calendars, addresses) if homes or calendars else None


async def _principal(dav: Dav, start: Resource) -> list[Resource]:
    for url in start.links(_PRINCIPAL):
        with suppress(NotServed):  # One calendar may be shared without its owner's principal.
            return await dav.propfind(url, _HOMES, _ADDRESSES)
    return []


def _calendars(resources: list[Resource]) -> list[Calendar]:
    return [_calendar(found) for found in resources if found.find("d:resourcetype/c:calendar")]


def _calendar(resource: Resource) -> Calendar:
    names = resource.texts("d:displayname") or [last_segment(resource.href)]
    offered = {found.get("name", "").upper() for found in resource.find(f"{_COMPONENTS}/c:comp")}
    return Calendar(
        resource.url, api.short_name(names[0]), frozenset(offered or {"VEVENT", "VTODO"})
    )


def last_segment(href: str) -> str:
    return unquote(href.rstrip("/").rpartition("/")[2])
