"""Turns what is pushed into events."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from crosspoll_client.observations import (
    CalendarReport,
    Did,
    EventReport,
    Observation,
    PastVisit,
    Position,
    Said,
    SignalReport,
    TaskReport,
    TasksReport,
    WeatherReport,
)
from crosspoll_common.errors import Problem
from crosspoll_events.activities import ActivitiesReported, Activity
from crosspoll_events.agenda import CalendarEvent, Person, Task
from crosspoll_events.envelope import Event, derived_id
from crosspoll_events.observations import (
    Fix,
    Forecast,
    GeoPoint,
    Message,
    Signal,
    Visit,
    WeatherStep,
)
from crosspoll_events.sources import PushedCalendar, PushedTasks, SourcePushed

CLOCKS_DIFFER_BY = timedelta(minutes=5)
WEATHER_HOLDS = timedelta(hours=3)
RAIN_MM_AN_HOUR = 2
LONGEST_MESSAGE = 1_000
MOST_PEOPLE_LISTED = 20


@dataclass(frozen=True)
class Push:
    source_id: str
    now: datetime
    zone: ZoneInfo

    def events(self, observations: list[Observation]) -> Iterator[Event]:
        activities, fixes, messages, signals = [], [], [], []
        lasting: dict[str, Any] = {}
        for each in observations:
            match each:
                case Did():
                    activities.append(self.activity(each, self._past(each.time)))
                case Position():
                    fixes.append(self._fix(each))
                case Said():
                    messages.append(self._message(each))
                case SignalReport():
                    until = self.now + timedelta(minutes=each.minutes)
                    signals.append(Signal(name=each.name.casefold(), text=each.text, until=until))
                case WeatherReport():
                    lasting["forecast"] = self._forecast(each)
                case CalendarReport():
                    lasting["calendar"] = PushedCalendar(events=self._calendar(each))
                case TasksReport():
                    lasting["task_list"] = PushedTasks(tasks=tuple(map(self._task, each.tasks)))
        if fixes or messages or signals or lasting:
            yield SourcePushed(
                source_id=self.source_id,
                fixes=tuple(fixes),
                messages=tuple(messages),
                signals=tuple(signals),
                **lasting,
            )
        if activities:
            yield ActivitiesReported(activities=tuple(activities))

    def activity(self, did: Did, began: datetime) -> Activity:
        until = did.until and self.instant(did.until)
        return Activity(
            time=began,
            action=did.action,
            kind=did.kind,
            place=did.place,
            until=until if until and until >= began else None,
            source_id=self.source_id,
        )

    def visit(self, visit: PastVisit) -> Visit:
        start, point = self.instant(visit.start), GeoPoint(lat=visit.lat, lng=visit.lng)
        end = max(start, min(self.instant(visit.end), self.now))
        return Visit(start=start, end=end, point=point, label=visit.label)

    def instant(self, given: datetime) -> datetime:
        return given.replace(tzinfo=given.tzinfo or self.zone).astimezone(UTC)

    def _past(self, given: datetime | None) -> datetime:
        at = self.instant(given) if given else self.now
        if at > self.now + CLOCKS_DIFFER_BY:
            raise Problem(f"{at.isoformat()} is in the future. Check the clock and the offset.")
        return min(at, self.now)

    def _fix(self, position: Position) -> Fix:
        lat, lng = position.lat, position.lng
        return Fix(
            time=self._past(position.time),
            point=None if lat is None or lng is None else GeoPoint(lat=lat, lng=lng),
            accuracy_m=position.accuracy_m,
            region=position.place,
            crossing=position.event,
        )

    def _message(self, said: Said) -> Message:
        at = self._past(said.time)
        return Message(
            id=derived_id("message", said.time or at, said.channel, said.text)[:18],
            time=at,
            channel=said.channel,
            role=said.role,
            author=said.author,
            text=said.text[:LONGEST_MESSAGE],
        )

    def _forecast(self, report: WeatherReport) -> Forecast:
        end = self.now + WEATHER_HOLDS
        turns = self.now if report.raining else self.instant(report.rain_at or end)
        turns = min(max(turns, self.now), end)
        wet = report.condition if report.raining else "rain"
        stretches = ((self.now, turns, report.condition, 0), (turns, end, wet, RAIN_MM_AN_HOUR))
        steps = (
            WeatherStep(
                start=start,
                end=stop,
                condition=condition,
                temperature_celsius=report.temperature_celsius,
                precipitation_mm=rate * (stop - start) / timedelta(hours=1),
            )
            for start, stop, condition, rate in stretches
            if start < stop
        )
        return Forecast(steps=tuple(steps))

    def _calendar(self, report: CalendarReport) -> tuple[CalendarEvent, ...]:
        """An occurrence is named by its day, so that moving it within the day keeps its id."""
        events: dict[str, CalendarEvent] = {}
        for given in sorted(report.events, key=lambda given: self.instant(given.start)):
            event = self._event(given)
            name = event.id if event.id not in events else f"{event.id}{event.start:%H%M}"
            events[name] = event.model_copy(update={"id": name})
        return tuple(events.values())

    def _event(self, given: EventReport) -> CalendarEvent:
        start, end = self.instant(given.start), self.instant(given.end)
        if end < start:
            raise Problem(f"{given.title!r} ends before it starts. Check its start and end.")
        series = derived_id("series", given.id or given.title)[:18]
        people = (Person(email=p.lower()) if "@" in p else Person(name=p) for p in given.people)
        return CalendarEvent(
            id=f"{series}-{start.astimezone(self.zone):%Y%m%d}",
            series_id=series,
            summary=given.title,
            start=start,
            end=max(end, start + timedelta(days=given.all_day)),
            all_day=given.all_day,
            cancelled=given.cancelled,
            response=given.response,
            location=given.location,
            url=given.url,
            people=tuple(people)[:MOST_PEOPLE_LISTED],
            people_count=len(given.people),
        )

    def _task(self, given: TaskReport) -> Task:
        due = given.due and self.instant(given.due)
        return Task(
            id=derived_id("task", given.id or given.title)[:18],
            title=given.title,
            due=due,
            all_day=bool(due and due.astimezone(self.zone).time() == time()),
            completed=given.completed_at is not None,
            completed_at=given.completed_at and self.instant(given.completed_at),
            projects=(given.project,) if given.project else (),
            recurring=given.recurring,
        )
