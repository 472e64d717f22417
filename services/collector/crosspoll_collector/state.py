"""What the collector knows about one person."""

from datetime import datetime, timedelta
from functools import cached_property

from pydantic import BaseModel, Field

from crosspoll_collector.merging import merge
from crosspoll_common.rules import State
from crosspoll_events.agenda import CalendarEvent
from crosspoll_events.envelope import Origin
from crosspoll_events.frames import MeetingChange, PresenceChanged
from crosspoll_events.settings import DEFAULT_SETTINGS, Settings
from crosspoll_events.sources import DeviceSighted, SourceAdded, SourceRead

# A laptop that has just woken has no network yet, so the first failure is soon tried again.
FIRST_RETRY = timedelta(seconds=30)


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
    request: Request | None = None
    checked_at: datetime
    failures: int = 0
    problem: str | None = None
    broken_at: datetime | None = None
    reinterpreted: bool = False
    """The zone or the addresses changed, so what the next read finds is not news."""


class CollectorState(State):
    settings: Settings = DEFAULT_SETTINGS
    sources: dict[str, Source] = Field(default_factory=dict)
    news: dict[str, MeetingChange] = Field(default_factory=dict)
    connections: dict[str, DeviceSighted] = Field(default_factory=dict)
    presence: PresenceChanged = PresenceChanged()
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

    def next_sync(self, source: Source) -> datetime:
        interval = timedelta(seconds=self.settings.collection.calendar_sync_interval_sec)
        if source.failures == 1:
            interval = min(interval, FIRST_RETRY)
        elif source.address.via == "upload" and not source.reinterpreted:
            interval = timedelta(days=1)  # It cannot change: only the window moves on.
        return source.checked_at + interval
