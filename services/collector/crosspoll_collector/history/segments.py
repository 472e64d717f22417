"""The entries of Google's four location exports. One that is malformed raises one of `FAULTS`."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from crosspoll_collector.history.limits import YEARS
from crosspoll_collector.readers.text import NAME_LENGTH, one_line
from crosspoll_events.observations import Fix, GeoPoint, Visit

FAULTS = (LookupError, TypeError, ValueError, AttributeError, OverflowError, OSError)

_DEGREES = re.compile(r"(?:geo:)?\s*([-+]?[\d.]++)[^\d,]*,\s*([-+]?[\d.]++)[^\d,]*")
_ROLE = re.compile(r"(?:type_|inferred[_ ])?(home|work)", re.I)

Json = Any


class Position(NamedTuple):
    """A fix at a fraction of the memory: an export holds millions."""

    epoch: float
    lat: float
    lng: float
    accuracy_m: float = 0
    speed_mps: float = 0

    def fix(self) -> Fix:
        return Fix(
            time=datetime.fromtimestamp(self.epoch, UTC),
            point=GeoPoint(lat=self.lat, lng=self.lng),
            accuracy_m=self.accuracy_m,
            speed_mps=self.speed_mps,
        )


class FrequentPlace(NamedTuple):
    label: str
    point: GeoPoint


Finding = Visit | Position | FrequentPlace


def _record(entry: Json) -> Iterator[Finding]:
    epoch = _instant(entry.get("timestamp") or entry["timestampMs"]).timestamp()
    accuracy, speed = _amount(entry.get("accuracy")), _amount(entry.get("velocity"))
    yield Position(epoch, *_e7(entry["latitudeE7"], entry["longitudeE7"]), accuracy, speed)


def _place_visit(entry: Json) -> Iterator[Finding]:
    visit = entry["placeVisit"]
    place, span = visit["location"], visit["duration"]
    yield _visit(
        span.get("startTimestamp") or span["startTimestampMs"],
        span.get("endTimestamp") or span["endTimestampMs"],
        _e7(
            place.get("latitudeE7", visit.get("centerLatE7")),
            place.get("longitudeE7", visit.get("centerLngE7")),
        ),
        _role(place.get("semanticType")) or place.get("name"),
    )


def _visit_segment(entry: Json) -> Iterator[Finding]:
    place = entry["visit"]["topCandidate"]
    label = _role(place.get("semanticType"))
    yield _visit(entry["startTime"], entry["endTime"], _degrees(place["placeLocation"]), label)


def _path_segment(entry: Json) -> Iterator[Finding]:
    start = _instant(entry["startTime"]).timestamp()
    for step in entry["timelinePath"]:
        minutes = _amount(step.get("durationMinutesOffsetFromStartTime"))
        epoch = _instant(step.get("time") or start + minutes * 60).timestamp()
        yield Position(epoch, *_degrees(step["point"]))


def _raw_signal(entry: Json) -> Iterator[Finding]:
    position = entry["position"]
    yield Position(
        _instant(position["timestamp"]).timestamp(),
        *_degrees(position.get("LatLng") or position["latLng"]),
        _amount(position.get("accuracyMeters")),
        _amount(position.get("speedMetersPerSecond")),
    )


def _profile(entry: Json) -> Iterator[Finding]:
    for place in entry["frequentPlaces"]:
        if label := place.get("label"):
            lat, lng = _degrees(place["placeLocation"])
            label = _role(label) or one_line(label, NAME_LENGTH)
            yield FrequentPlace(label, GeoPoint(lat=lat, lng=lng))


# Entries are told by their keys, since the lists that hold them have no documented names.
_READERS: dict[str, Callable[[Json], Iterator[Finding]]] = {
    "latitudeE7": _record,
    "longitudeE7": _record,
    "placeVisit": _place_visit,
    "visit": _visit_segment,
    "timelinePath": _path_segment,
    "position": _raw_signal,
    "frequentPlaces": _profile,
}


def findings_in(entry: Json) -> Iterator[Finding]:
    """None in an entry of another sort, such as a journey or a Wi-Fi scan."""
    keys = entry.keys() if isinstance(entry, dict) else ()
    for reader in dict.fromkeys(_READERS[key] for key in keys if key in _READERS):
        yield from reader(entry)


def _visit(start: Json, end: Json, where: tuple[float, float], label: Json) -> Visit:
    visit = Visit(
        start=_instant(start),
        end=_instant(end),
        point=GeoPoint(lat=where[0], lng=where[1]),
        label=one_line(str(label or ""), NAME_LENGTH),
    )
    if visit.end < visit.start:
        raise ValueError("The visit ends before it starts")
    return visit


def _role(semantic_type: Json) -> str:
    match = _ROLE.fullmatch(str(semantic_type).strip())
    return match[1].lower() if match else ""


def _instant(value: Json) -> datetime:
    try:
        number = float(value)
    except ValueError:
        moment = datetime.fromisoformat(value.strip().upper())
    else:
        moment = datetime.fromtimestamp(number / 1000 if number > 1e11 else number, UTC)
    if not moment.tzinfo or moment.year not in YEARS:
        raise ValueError("The time has no offset, or is out of range")
    return moment


def _amount(value: Json) -> float:
    """Exports write -1 for what is unknown."""
    amount = float(value or 0)
    return amount if 0 < amount < 1e9 else 0


def _degrees(value: Json) -> tuple[float, float]:
    text = value["latLng"] if isinstance(value, dict) else value
    match = _DEGREES.fullmatch(text.strip())
    if not match:
        raise ValueError("These are not coordinates")
    return _on_earth(float(match[1]), float(match[2]))


def _e7(lat: Json, lng: Json) -> tuple[float, float]:
    # Some exports write a negative coordinate as an unsigned 32-bit number.
    north, east = (n - 2**32 if n >= 2**31 else n for n in (float(lat), float(lng)))
    return _on_earth(north / 1e7, east / 1e7)


def _on_earth(lat: float, lng: float) -> tuple[float, float]:
    if not (abs(lat) <= 90 and abs(lng) <= 180 and (lat or lng)):
        raise ValueError("There is no such position")
    return lat, lng
