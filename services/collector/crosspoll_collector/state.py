"""What the collector knows about one person."""

from datetime import datetime, timedelta
from functools import cached_property
from typing import Self

from pydantic import BaseModel, Field

from crosspoll_collector.merging import likeness, merge
from crosspoll_collector.whereabouts import Whereabouts
from crosspoll_collector.work_hours import WorkDays
from crosspoll_common.rules import State
from crosspoll_events.activities import Activity
from crosspoll_events.agenda import CalendarEvent
from crosspoll_events.envelope import Origin
from crosspoll_events.frames import MeetingChange, PresenceChanged
from crosspoll_events.markets import PriceMove
from crosspoll_events.observations import Forecast, Message, Signal
from crosspoll_events.settings import DEFAULT_SETTINGS, Settings
from crosspoll_events.sources import DeviceSighted, SourceAdded, SourceRead

# A laptop that has just woken has no network yet, so the first failure is soon tried again.
FIRST_RETRY = timedelta(seconds=30)
MOST_MESSAGES = 200
PLACES = "places"
"""Stands for the source of an arrival or a departure, to which every locator has contributed."""


class Request(BaseModel):
    origin: Origin
    replacement: SourceAdded | None = None
    """Another upload under the same name. It takes the old one's place only if it can be read."""
    holds_frames: bool = False


class Contents(BaseModel):
    read: SourceRead
    event_id: str
    read_at: datetime
    first_read_at: datetime


class Source(BaseModel):
    address: SourceAdded
    contents: Contents | None = None
    """The last good read."""
    messages: list[Message] = Field(default_factory=list)
    signals: dict[str, Signal] = Field(default_factory=dict)
    request: Request | None = None
    checked_at: datetime
    failures: int = 0
    problem: str | None = None
    broken_at: datetime | None = None
    reinterpreted: bool = False
    """The zone or the addresses changed, so what the next read finds is not news."""

    @property
    def is_polled(self) -> bool:
        return self.address.via != "push"


class CollectorState(State):
    settings: Settings = DEFAULT_SETTINGS
    sources: dict[str, Source] = Field(default_factory=dict)
    news: dict[str, MeetingChange] = Field(default_factory=dict)
    news_sources: dict[str, list[str]] = Field(default_factory=dict)
    """Whose news each is. A meeting that was removed is no longer in any of them."""
    connections: dict[str, DeviceSighted] = Field(default_factory=dict)
    presence: PresenceChanged = PresenceChanged()
    whereabouts: Whereabouts = Field(default_factory=Whereabouts)
    renamings_told: dict[str, str] = Field(default_factory=dict)
    work_days: WorkDays = Field(default_factory=WorkDays)
    recent: list[Activity] = Field(default_factory=list)
    noticed: list[Activity] = Field(default_factory=list)
    """Seen just now, and about to be logged."""
    noticed_history: list[Activity] = Field(default_factory=list)
    """The same, of the past."""
    cued_until: datetime | None = None
    wet: bool | None = None
    local_only: list[str] = Field(default_factory=list)
    """It outlasts a source, as what was learned from the source does."""
    locators: list[str] = Field(default_factory=list)
    """The sources that have told where the person is."""
    price_moves: dict[str, PriceMove] = Field(default_factory=dict)
    """The latest of each watched ticker."""
    frame_digest: str = ""
    frame_wanted: bool = False
    """Someone is waiting for a frame, even if it is no different from the last."""
    looked_at: datetime | None = None

    def contents(self) -> list[SourceRead]:
        return [source.contents.read for source in self.sources.values() if source.contents]

    @cached_property
    def agenda(self) -> list[CalendarEvent]:
        """Every event needs it and few change it. One that does must call `merge_again`."""
        return merge(read.events for read in self.contents())

    def merge_again(self) -> None:
        vars(self).pop("agenda", None)

    def copies_of(self, event: CalendarEvent) -> dict[str, CalendarEvent]:
        """What went into an entry of the agenda, by source."""
        return {
            read.source_id: copy
            for read in self.contents()
            for copy in read.events
            if copy.id == event.id
            or (copy.start == event.start and likeness(copy) == likeness(event))
        }

    def keep_news(self, news: dict[str, MeetingChange]) -> None:
        self.news = news
        self.news_sources = {key: ids for key, ids in self.news_sources.items() if key in news}

    def messages(self) -> list[Message]:
        heard = (message for source in self.sources.values() for message in source.messages)
        return sorted(heard, key=lambda message: message.time)[-MOST_MESSAGES:]

    def signals(self) -> list[Signal]:
        return [signal for source in self.sources.values() for signal in source.signals.values()]

    def forecasts(self) -> list[Forecast]:
        """The freshest first."""
        known = [source.contents for source in self.sources.values() if source.contents]
        known.sort(key=lambda contents: contents.read_at, reverse=True)
        return [contents.read.forecast for contents in known if contents.read.forecast]

    def next_sync(self, source: Source) -> datetime:
        collection = self.settings.collection
        seconds = {
            "calendar": collection.calendar_sync_interval_sec,
            "location": collection.location_interval_sec,
            "weather": collection.weather_interval_sec,
        }
        interval = timedelta(
            seconds=seconds[source.contents.read.cadence if source.contents else "calendar"]
        )
        if source.failures == 1:
            interval = min(interval, FIRST_RETRY)
        elif source.address.via == "upload" and not source.reinterpreted:
            interval = timedelta(days=1)  # It cannot change: only the window moves on.
        return source.checked_at + interval

    def kept_from_hosted_models(self) -> tuple[str, ...]:
        hides_places = any(locator in self.local_only for locator in self.locators)
        return (*self.local_only, PLACES) if hides_places else tuple(self.local_only)

    def shareable(self) -> Self:
        """The state of a person who never added their local-only sources."""
        hidden = self.kept_from_hosted_models()
        private = {key for key, ids in self.news_sources.items() if set(ids) & set(hidden)}
        shareable = self.model_copy(
            update={
                "sources": {key: kept for key, kept in self.sources.items() if key not in hidden},
                "news": {key: news for key, news in self.news.items() if key not in private},
                "whereabouts": Whereabouts() if PLACES in hidden else self.whereabouts,
                "work_days": WorkDays(),
                "recent": [
                    activity for activity in self.recent if activity.source_id not in hidden
                ],
            }
        )
        shareable.merge_again()
        return shareable
