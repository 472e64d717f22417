"""What a read of a source is asked to do, and how what it found becomes an event."""

import hashlib
from datetime import datetime

from pydantic_core import to_json

from crosspoll_collector.readers import Reading, read_source
from crosspoll_collector.readers.reading import View
from crosspoll_common.errors import Problem
from crosspoll_events.model import Model
from crosspoll_events.observations import GeoPoint
from crosspoll_events.settings import Settings
from crosspoll_events.sources import (
    Cadence,
    SourceAdded,
    SourceFailed,
    SourceFoundUnchanged,
    SourceRead,
)

# Back far enough to know the usual start of a day; ahead far enough to outlast a broken feed.
DAYS_BACK = 7
DAYS_AHEAD = 14
MOST_OCCURRENCES = 5_000
MOST_BYTES_READ = 4_000_000
MOST_WARNINGS = 20


class Sync(Model):
    request_id: str
    address: SourceAdded
    settings: Settings
    known_digest: str
    known_messages: tuple[str, ...] = ()
    near: GeoPoint | None = None

    def window(self, now: datetime) -> tuple[datetime, datetime]:
        """Whole days, so that a source that has not changed reads the same all day."""
        today = self.settings.day_of(now)
        return (
            self.settings.at(today, days_later=-DAYS_BACK),
            self.settings.at(today, days_later=DAYS_AHEAD + 1),
        )

    def view(self, now: datetime) -> View:
        return View(*self.window(now), self.settings.zone, frozenset(self.settings.email))

    def interpret(
        self, content: bytes, filename: str, now: datetime
    ) -> SourceRead | SourceFoundUnchanged:
        start, end = self.window(now)
        reading = read_source(
            content,
            start=start,
            end=end,
            zone=self.settings.zone,
            me=self.settings.email,
            filename=filename,
            max_events=MOST_OCCURRENCES,
        )
        return self.report(reading, now)

    def report(
        self, reading: Reading, now: datetime, cadence: Cadence = "calendar"
    ) -> SourceRead | SourceFoundUnchanged:
        _, end = self.window(now)
        found = to_json([end, reading])
        if len(found) > MOST_BYTES_READ:
            raise Problem("It holds over 4 MB for these three weeks alone. Add a smaller part.")
        digest = hashlib.sha256(found).hexdigest()[:16]
        if digest == self.known_digest:
            return self.unchanged()
        return SourceRead(
            source_id=self.address.source_id,
            request_id=self.request_id,
            kind=reading.kind,
            title=reading.name,
            digest=digest,
            window_end=end,
            events=reading.events,
            tasks=reading.tasks,
            reviews=reading.reviews,
            messages=tuple(m for m in reading.messages if m.id not in self.known_messages),
            fixes=reading.fixes,
            forecast=reading.forecast,
            cadence=cadence,
            warnings=reading.warnings[:MOST_WARNINGS],
        )

    def unchanged(self) -> SourceFoundUnchanged:
        return SourceFoundUnchanged(source_id=self.address.source_id, request_id=self.request_id)

    def failed(self, problem: str) -> SourceFailed:
        return SourceFailed(
            source_id=self.address.source_id, request_id=self.request_id, problem=problem
        )
