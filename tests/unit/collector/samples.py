"""Agenda values, and a collector whose reads a test answers by hand."""

from datetime import UTC, datetime, timedelta

from crosspoll_collector.rules import RULES
from crosspoll_common.testing import given
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.agenda import CalendarEvent, Task
from crosspoll_events.frames import FrameBuilt
from crosspoll_events.settings import Settings
from crosspoll_events.sources import SourceAdded, SourceRead

MONDAY = datetime(2026, 6, 1, tzinfo=UTC)


def at(clock, day=0):
    hours, minutes = map(int, clock.split(":"))
    return MONDAY + timedelta(days=day, hours=hours, minutes=minutes)


def event(summary, start, *, minutes=30, **fields):
    names = {"id": summary, "series_id": fields.get("id", summary)}
    end = start + timedelta(minutes=minutes)
    return CalendarEvent(summary=summary, start=start, end=end, **(names | fields))


def task(title, due, **fields):
    return Task(id=title, title=title, due=due, **fields)


def added(source="work", via="url", location="sealed"):
    return SourceAdded(source_id=source, label=source, via=via, sealed_location=location)


def asked(scenario, source="work"):
    [sync] = [job.request for job in scenario.jobs if job.request.address.source_id == source]
    return sync


def read(scenario, *items, source="work"):
    """The answer to the pending read of `source`, which holds these events and tasks."""
    sync = asked(scenario, source)
    return SourceRead(
        source_id=source,
        request_id=sync.request_id,
        kind="calendar",
        digest=sync.request_id,
        window_end=sync.window(scenario.now)[1],
        events=[item for item in items if isinstance(item, CalendarEvent)],
        tasks=[item for item in items if isinstance(item, Task)],
    )


def collector(*items, now=None, via="url"):
    """A collector that has just read its first source, `work`."""
    settings = SettingsChanged(settings=Settings())
    scenario = given(RULES, settings, added(via=via), now=now or at("09:00"))
    return scenario.when(read(scenario, *items))


def frame_of(scenario):
    return scenario.then(FrameBuilt).frame
