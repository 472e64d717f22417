import io
import json
import zipfile
from datetime import UTC, datetime, timedelta

import pytest

from crosspoll_collector.history import json_items, read_history, read_timeline, takeout
from crosspoll_common.errors import Problem

START = datetime(2026, 3, 4, 8, tzinfo=UTC)
HOME, OFFICE = (40.71, -74.0), (40.75, -73.98)
DAY = [(0, 60, HOME), (60, 120, OFFICE)]


def at(minutes):
    return (START + timedelta(minutes=minutes)).isoformat()


def e7(where):
    return {"latitudeE7": round(where[0] * 1e7), "longitudeE7": round(where[1] * 1e7)}


def degrees(where):
    return "{}°, {}°".format(*where)


def geo(where):
    return "geo:{},{}".format(*where)


def place_visit(start, end, where, **location):
    duration = {"startTimestamp": at(start), "endTimestamp": at(end)}
    return {"placeVisit": {"location": e7(where) | location, "duration": duration}}


def segment(start, end, location, kind="UNKNOWN"):
    visit = {"topCandidate": {"placeLocation": location, "semanticType": kind}}
    return {"startTime": at(start), "endTime": at(end), "visit": visit}


def zipped(**files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, document in files.items():
            archive.writestr(f"Takeout/Standortverlauf/{name}.json", json.dumps(document))
    return buffer.getvalue()


def read(document):
    content = document if isinstance(document, bytes) else json.dumps(document, indent=1).encode()
    return read_history(content, zone=UTC)


def stays(document):
    minute = timedelta(minutes=1)
    return [
        ((v.start - START) / minute, (v.end - START) / minute, (v.point.lat, v.point.lng))
        for v in read(document).visits
    ]


FIXES = [(minute, HOME if minute < 60 else OFFICE) for minute in range(0, 121, 5)]
RECORDS = {"locations": [e7(where) | {"timestamp": at(minute)} for minute, where in FIXES]}
SEMANTIC = {"timelineObjects": [{"activitySegment": {}}, *(place_visit(*stay) for stay in DAY)]}
EXPORTS = {
    "records": RECORDS,
    "old records, newest first and unsigned": {
        "locations": [
            {key: value % 2**32 for key, value in e7(where).items()}
            | {"timestampMs": f"{(START.timestamp() + minute * 60) * 1000:.0f}"}
            for minute, where in reversed(FIXES)
        ]
    },
    "semantic": SEMANTIC,
    "phone object": {
        "semanticSegments": [segment(a, b, {"latLng": degrees(where)}) for a, b, where in DAY]
    },
    "phone signals": {
        "rawSignals": [
            {"wifiScan": {}},
            *({"position": {"LatLng": degrees(w), "timestamp": at(m)}} for m, w in FIXES),
        ]
    },
    "phone array": [segment(a, b, geo(where)) for a, b, where in DAY],
    "phone path": [
        {
            "startTime": at(0),
            "timelinePath": [
                {"point": geo(w), "durationMinutesOffsetFromStartTime": str(m)} for m, w in FIXES
            ],
        }
    ],
    "takeout": zipped(Records=RECORDS, MARCH=SEMANTIC, Copy=SEMANTIC, Settings={"on": True}),
    "utf-16": json.dumps(SEMANTIC).encode("utf-16"),
}


@pytest.mark.parametrize("kind", EXPORTS)
def test_every_export_of_one_day_gives_the_same_visits(kind):
    assert stays(EXPORTS[kind]) == DAY
    assert read(EXPORTS[kind]).warnings == ()


def test_labels_come_from_a_type_a_name_or_the_profile():
    takeout_visits = [
        place_visit(0, 60, HOME, semanticType="TYPE_HOME", name="1 Main St"),
        place_visit(70, 90, OFFICE, name="Café Nord"),
    ]
    phone = {
        "semanticSegments": [
            segment(0, 60, degrees(HOME), "Inferred Home"),
            segment(70, 90, degrees(OFFICE)),
        ],
        "userLocationProfile": {
            "frequentPlaces": [{"label": "WORK", "placeLocation": degrees(OFFICE)}]
        },
    }
    labels = [[v.label for v in read(d).visits] for d in ({"x": takeout_visits}, phone)]
    assert labels == [["home", "Café Nord"], ["home", "work"]]


def test_a_visit_that_is_cut_in_two_or_holds_another_is_one():
    pieces = [(60, 120, HOME), (0, 60, HOME), (10, 20, OFFICE)]
    assert stays([segment(a, b, geo(where)) for a, b, where in pieces]) == [(0, 120, HOME)]


def test_raw_positions_add_what_the_visits_do_not_cover():
    assert stays(zipped(Records=RECORDS, MARCH={"timelineObjects": [place_visit(*DAY[1])]})) == [
        (0, 55, HOME),
        DAY[1],
    ]


def test_a_phone_that_was_off_for_days_made_no_stay_of_them():
    later = e7(OFFICE) | {"timestamp": at(10 * 24 * 60)}
    assert stays({"locations": [*RECORDS["locations"][:4], later]}) == [(0, 15, HOME)]


@pytest.mark.parametrize(
    "broken",
    [
        segment(200, 190, geo(HOME)),
        segment(200, 210, "geo:91,0"),
        segment(200, 210, None),
        segment(200, 210, geo(HOME)) | {"endTime": "2026-03-04T12:00"},
        {"visit": {}},
    ],
)
def test_an_unusable_entry_is_skipped_aloud(broken):
    timeline = read([*EXPORTS["phone array"], broken])
    assert len(timeline.visits) == 2
    assert "Skipped 1 of 3 entries" in timeline.warnings[0]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (json.dumps(SEMANTIC, indent=1).encode()[:400], r"cut short at line \d\d"),
        (json.dumps(SEMANTIC).encode() * 2, "damaged"),
        (b"[" * 100_000, "nesting"),
        (b'{"features": []}', "no Google Timeline visits"),
        (zipped(Settings={}), "no location history"),
        (EXPORTS["takeout"][:200], "damaged or locked"),
        (b"time,action\n", "JSON or zip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_timeline_is_refused_with_the_reason(content, complaint):
    with pytest.raises(Problem, match=complaint):
        read_timeline(content)


def test_an_archive_is_unpacked_only_so_far(monkeypatch):
    monkeypatch.setattr(takeout, "MAX_BYTES", 1000)
    timeline = read(zipped(Records=RECORDS, MARCH=SEMANTIC))
    assert len(timeline.visits) == 2
    assert "Records.json" in timeline.warnings[0]
    with pytest.raises(Problem, match="too large"):
        read(zipped(Records=RECORDS))


def test_a_document_may_be_far_longer_than_any_one_entry_may(monkeypatch):
    monkeypatch.setattr(json_items, "MAX_ITEM_LENGTH", 200)
    assert stays(RECORDS) == DAY
    with pytest.raises(Problem):
        read(EXPORTS["phone path"])
