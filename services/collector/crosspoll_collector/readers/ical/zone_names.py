"""Finds the IANA zone behind the names that producers put in TZID."""

import re
from datetime import UTC, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

# The words in Windows display names, and the short names, that are no city of the IANA database.
# Abbreviations with several meanings (IST, CST, BST) are left out on purpose.
_PLACES = {
    "America/New_York": "eastern time|eastern|us eastern|edt|est",
    "America/Chicago": "central time|central|us central",
    "America/Denver": "mountain time|mountain|us mountain|mdt",
    "America/Los_Angeles": "pacific time|pacific|us pacific|pst|pdt",
    "America/Halifax": "atlantic time",
    "America/Anchorage": "alaska",
    "America/Phoenix": "arizona",
    "America/Regina": "saskatchewan",
    "America/St_Johns": "newfoundland",
    "America/Guatemala": "central america",
    "America/Sao_Paulo": "brasilia",
    "America/Tijuana": "baja california",
    "America/Indiana/Indianapolis": "indiana",
    "Asia/Kolkata": "chennai|mumbai|new delhi",
    "Asia/Shanghai": "beijing",
    "Asia/Dubai": "abu dhabi",
    "Asia/Tokyo": "jst",
    "Europe/Berlin": "central european time|cest|mez|mesz",
    "Europe/Helsinki": "eest",
    "Pacific/Honolulu": "hawaii",
    "UTC": "coordinated universal time|z",
}
_OFFSET = re.compile(r"\(?(?:utc|gmt) ?(?:([+-])(\d\d?)(?:[:.]?(\d\d))?)?\)?")


def iana_zone(tzid: str) -> ZoneInfo | None:
    """The zone of an Area/City name, also behind a prefix such as /mozilla.org/20050126_1/."""
    parts = tzid[-200:].lower().replace(" ", "_").split("/")
    keys = (_iana_keys().get("/".join(parts[first:])) for first in range(len(parts) - 1))
    return next((ZoneInfo(key) for key in keys if key), None)


def named_zone(tzid: str) -> tzinfo | None:
    """The zone of a Windows name, a Windows display name, a city or a plain offset."""
    name = tzid.lower().strip("/\"' ").removeprefix("tzone://microsoft/")
    offset = _OFFSET.match(name)
    if offset and offset.end() == len(name):
        return _fixed(offset)
    if not offset:
        name = re.sub(r" \d$", "", name)  # Outlook numbers a zone's copies.
        key = _aliases().get(name.replace(" daylight ", " standard ").replace(" summer ", " "))
        return ZoneInfo(key) if key else None
    places = (place.strip() for place in re.split(r"[,/(:;]", name[offset.end() :]))
    return next((ZoneInfo(_aliases()[place]) for place in places if place in _aliases()), None)


def _fixed(offset: re.Match[str]) -> tzinfo | None:
    sign, hours, minutes = offset.groups()
    if not sign:
        return UTC
    size = timedelta(hours=int(hours), minutes=int(minutes or 0))
    return timezone(size if sign == "+" else -size) if size <= timedelta(hours=14) else None


@cache
def _iana_keys() -> dict[str, str]:
    # "localtime" is the server's own zone.
    return {key.lower(): key for key in available_timezones() - {"localtime", "Factory"}}


@cache
def _aliases() -> dict[str, str]:
    keys = sorted(_iana_keys().values())
    cities = {key.rpartition("/")[2].replace("_", " ").lower(): key for key in keys}
    windows = {name.lower(): key for name, key in WINDOWS_TO_OLSON.items()}
    places = {name: key for key, names in _PLACES.items() for name in names.split("|")}
    return cities | _iana_keys() | windows | places
