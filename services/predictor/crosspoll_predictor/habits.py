"""One person's routine model, and all that keeps it in step with their history and their wishes."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field

from crosspoll_common.rules import Job
from crosspoll_events.activities import ActivitiesNoticed, ActivitiesReported, Activity, passage
from crosspoll_events.envelope import Envelope, Origin, Retention
from crosspoll_events.model import Model
from crosspoll_events.places import PlacesRenamed
from crosspoll_events.routines import (
    Expectation,
    Pattern,
    RoutineForgotten,
    RoutinePaused,
    RoutineResumed,
    RoutinesRelearned,
)
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.settings import Settings
from crosspoll_predictor.routines import Routines, relearn

# A phone that was offline is late by this much. Anything later is history, and is learned in order.
LATE = timedelta(hours=6)
MOST_AT_ONCE = 50
MOST_ACTIVITIES = 20_000
MOST_REMEMBERED = 100
MOST_NAMES = 400

EVENTS = (
    ActivitiesNoticed,
    ActivitiesReported,
    PlacesRenamed,
    RoutineForgotten,
    RoutinePaused,
    RoutineResumed,
    RoutinesRelearned,
)


class Relearning(Model):
    """A job: to train the model afresh on the stored activities."""

    request_id: str
    timezone: str
    days: int
    renamed: dict[str, str]
    forgotten: dict[str, datetime]

    def on(
        self, activities: Iterable[Activity], is_abandoned: Callable[[], bool] = bool
    ) -> RoutinesRelearned:
        history = {activity.id: activity for activity in map(self._as_now_named, activities)}
        latest = max((activity.time for activity in history.values()), default=None)
        kept = [a for a in history.values() if latest and (latest - a.time).days < self.days]
        model = relearn(kept, ZoneInfo(self.timezone), self.forgotten, is_abandoned)
        return RoutinesRelearned(request_id=self.request_id, model=model.model_dump_json())

    def _as_now_named(self, activity: Activity) -> Activity:
        if not (place := self.renamed.get(activity.place)):
            return activity
        kind, action = activity.kind, activity.action
        if kind == "arrival" or kind == "departure":
            action = passage(kind, place)
        return activity.model_copy(update={"place": place, "action": action})


class Tellers(BaseModel):
    source_ids: list[str]
    last_told: datetime


class Habits(BaseModel):
    model: Routines = Field(default_factory=Routines)
    patterns: list[Pattern] = Field(default_factory=list)
    """As of `listed_on`, for the view that the gateway reads."""
    listed_on: date | None = None
    paused: list[str] = Field(default_factory=list)
    forgotten: dict[str, datetime] = Field(default_factory=dict)
    renamed: dict[str, str] = Field(default_factory=dict)
    seen: list[str] = Field(default_factory=list)
    """The latest activities, so that one which is sent twice counts once."""
    sources: dict[str, Tellers] = Field(default_factory=dict)
    """Which sources have told of each action or place."""
    relearning: Origin | None = None
    meanwhile: list[Activity] = Field(default_factory=list)
    """What came while the model was being trained afresh."""

    def evolve(self, event: Envelope, settings: Settings) -> None:
        match data := event.data:
            case ActivitiesReported() | ActivitiesNoticed():
                for activity in data.activities:
                    self._note_source(activity.action, activity.source_id, event.time)
                    self._note_source(activity.place, activity.source_id, event.time)
                self._take(data, event.origin, settings)
            case RoutinesRelearned() if self.relearning and self.relearning.id == data.request_id:
                self.model = Routines.model_validate_json(data.model)
                for activity in self.meanwhile:
                    if not self.model.latest or activity.time > self.model.latest:
                        self.model.observe(activity, settings.zone)
                self.relearning, self.meanwhile = None, []
            case PlacesRenamed():
                self.renamed, self.relearning = dict(data.labels), event.origin
                for former, label in data.labels.items():
                    if tellers := self.sources.get(former.casefold()):
                        for source_id in tellers.source_ids:
                            self._note_source(label, source_id, event.time)
            case RoutinePaused() | RoutineResumed():
                others = [paused for paused in self.paused if paused != data.pattern_id]
                self.paused = others + [data.pattern_id] * isinstance(data, RoutinePaused)
            case RoutineForgotten():
                self.model.forget(data.pattern_id, event.time)
                self.forgotten[data.pattern_id] = event.time
                self.paused = [paused for paused in self.paused if paused != data.pattern_id]
                self.relearning = self.relearning and event.origin
        self.list_patterns(settings, event.time)

    def list_patterns(self, settings: Settings, now: datetime) -> None:
        self.patterns = self.model.patterns(now, settings.zone)
        self.listed_on = settings.day_of(now)

    def expected(self, settings: Settings, now: datetime) -> tuple[Expectation, ...]:
        expectations = self.model.expectations(now, settings.zone)
        return tuple(each for each in expectations if each.pattern.id not in self.paused)

    def may_share(self, pattern: Pattern, local_only: Iterable[str]) -> bool:
        """A name whose source is no longer known counts as local-only."""
        names = filter(None, (pattern.action, pattern.trigger.after, pattern.trigger.place))
        told_by = [self.sources.get(name.casefold()) for name in names]
        return all(each and set(local_only).isdisjoint(each.source_ids) for each in told_by)

    def jobs(self, settings: Settings) -> Iterator[Job]:
        if origin := self.relearning:
            request = Relearning(
                request_id=origin.id,
                timezone=settings.timezone,
                days=settings.retention.patterns_max_age_days,
                renamed=self.renamed,
                forgotten=self.forgotten,
            )
            yield Job(f"relearn/{origin.id}", origin, request)

    def forget(self, expired: HistoryExpired) -> None:
        def is_old(time: datetime) -> bool:
            return expired.covers(Retention.PATTERNS, time)

        if self.model.latest and is_old(self.model.latest):
            self.model, self.patterns, self.seen = Routines(), [], []
        elif before := expired.before.get(Retention.PATTERNS):
            self.model.expire(before)
            self.patterns = [pattern for pattern in self.patterns if not is_old(pattern.last_seen)]
        self.sources = {name: by for name, by in self.sources.items() if not is_old(by.last_told)}

    def _take(
        self, told: ActivitiesReported | ActivitiesNoticed, origin: Origin, settings: Settings
    ) -> None:
        new = {a.id[:13]: a for a in told.activities if a.id[:13] not in self.seen}
        latest = self.model.latest
        is_late = any(latest and latest - activity.time > LATE for activity in new.values())
        if told.imported or is_late or len(new) > MOST_AT_ONCE:
            self.relearning = origin
            return
        for activity in sorted(new.values(), key=lambda activity: activity.time):
            self.model.observe(activity, settings.zone)
        self.seen = [*self.seen, *new][-MOST_REMEMBERED:]
        if self.relearning:
            self.meanwhile = [*self.meanwhile, *new.values()][-MOST_REMEMBERED:]

    def _note_source(self, name: str, source_id: str, now: datetime) -> None:
        if key := name.casefold():
            known = self.sources.pop(key, None)
            ids = sorted({source_id, *(known.source_ids if known else ())})
            self.sources[key] = Tellers(source_ids=ids, last_told=now)
            if len(self.sources) > MOST_NAMES:
                del self.sources[next(iter(self.sources))]
