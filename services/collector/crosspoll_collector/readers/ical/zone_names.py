"""Finds the IANA zone behind the names that producers put in TZID."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta, timezone, tzinfo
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
    "Africa/Lagos": "west central africa",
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
    name = _folded(tzid[:200]).strip("/\"' ").removeprefix("tzone://microsoft/")
    offset = _OFFSET.match(name)
    if offset and offset.end() == len(name):
        return _fixed(offset)
    # Outlook numbers the copies of a zone, and some producers name it after its summer time.
    plain = re.sub(r" \d$", "", name).replace(" daylight time", " standard time")
    if key := _aliases().get(name) or _aliases().get(plain):
        return ZoneInfo(key)
    return _displayed(name[offset.end() :], _fixed(offset)) if offset else None


def _displayed(places: str, stated: tzinfo | None) -> ZoneInfo | None:
    """The zone of a list of places. Some have changed zones since, so the stated offset picks."""
    keys = (_aliases().get(place.strip()) for place in re.split(r"[,/(:;]", places))
    zones = [ZoneInfo(key) for key in keys if key]
    offset = stated.utcoffset(None) if stated else None
    agreeing = [zone for zone in zones if _winter_offset(zone) == offset]
    return next(iter(agreeing or zones), None)


def _winter_offset(zone: ZoneInfo) -> timedelta:
    return min(datetime(2025, month, 1, tzinfo=zone).utcoffset() or timedelta() for month in (1, 7))


def _folded(name: str) -> str:
    decomposed = unicodedata.normalize("NFD", name.lower())
    return "".join(character for character in decomposed if not unicodedata.combining(character))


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
    keys = _iana_keys()
    cities = {
        name.rpartition("/")[2].replace("_", " "): key
        for name, key in sorted(keys.items())
        if not name.endswith(("/east", "/west", "/north", "/south"))
    }
    flattened = {name.replace("/", "_"): key for name, key in keys.items()}
    windows = {name.lower(): key for name, key in WINDOWS_TO_OLSON.items()}
    places = {name: key for key, names in _PLACES.items() for name in names.split("|")}
    return cities | flattened | windows | places
