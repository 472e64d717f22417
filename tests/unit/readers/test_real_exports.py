"""Exports of real calendar programs. They are others' work, so they live outside the repository."""

import json
import os
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import pytest

from crosspoll_events.agenda import CalendarEvent
from tests.unit.readers.samples import SAVED_AS, folded_inside_characters, read

DATA = Path(os.environ.get("CROSSPOLL_EVAL_DATA") or Path(__file__).parents[4] / "shared" / "data")
INDEX = DATA / "calendars" / "expected.json"
CASES = json.loads(INDEX.read_bytes()) if INDEX.exists() else []
SAVERS = {**SAVED_AS, "folded": folded_inside_characters}


def as_expected(event: CalendarEvent, zone: ZoneInfo) -> dict[str, Any]:
    start, end = (
        f"{time.astimezone(zone):%Y-%m-%d}" if event.all_day else f"{time:%Y-%m-%dT%H:%M:%SZ}"
        for time in (event.start, event.end)
    )
    return {"start": start, "end": end, "allDay": event.all_day, "summary": event.summary}


@pytest.mark.skipif(not CASES, reason="set CROSSPOLL_EVAL_DATA to the evaluation data")
@pytest.mark.parametrize("saved_as", SAVERS)
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_a_real_export_gives_its_occurrences(case: dict[str, Any], saved_as: str) -> None:
    text = (INDEX.parent / case["file"]).read_bytes().decode()

    reading = read(SAVERS[saved_as](text), **case["window"])

    zone = ZoneInfo(case["window"]["zone"])
    found = [as_expected(event, zone) for event in reading.events if not event.cancelled]
    assert sorted(found, key=_in_order) == sorted(case["expected"], key=_in_order)
    assert reading.warnings == ()


def _in_order(occurrence: dict[str, Any]) -> str:
    return json.dumps(occurrence, sort_keys=True)
