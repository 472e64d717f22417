"""Numbers the answers, has their prompts kept, and cuts them into batches."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from pydantic import BaseModel, Field

from crosspoll_common.rules import Job
from crosspoll_dpo_exporter.examples import judges_words
from crosspoll_events.envelope import Envelope, Origin, derived_id
from crosspoll_events.feedback import FeedbackRecorded
from crosspoll_events.model import Model
from crosspoll_events.refinement import (
    BatchCut,
    BatchOptions,
    BatchRequested,
    BatchWritten,
    PromptKept,
)
from crosspoll_events.settings import FeedbackSettings, Settings

# A new service that reads an old log takes in a year of answers before any job's result.
MOST_UNPROMPTED = 20_000
MOST_REQUESTS = 20


class Prompting(Model):
    """A job."""

    feedback_id: str
    number: int
    settings: Settings
    local_only: dict[str, datetime]


class Batching(Model):
    """A job."""

    batch_id: str
    time: datetime
    scheduled: bool
    after: int = 0
    through: int
    options: BatchOptions = BatchOptions()
    local_only: dict[str, datetime] = Field(default_factory=dict)


class Ledger(BaseModel):
    count: int = 0
    """The number of the latest answer."""
    last_card: str = ""
    lacks_parts: bool = False
    """The latest answer is to a merged card, and the rest of it has yet to be read."""
    unprompted: dict[str, tuple[int, Origin]] = Field(default_factory=dict)
    """By the feedback's id."""
    cut_through: int = 0
    feedbacks: int = 0
    """Since the last cut, whatever they said."""
    waiting_since: datetime | None = None
    """The first answer that is in no scheduled batch."""
    unwritten: dict[str, tuple[Batching, Origin]] = Field(default_factory=dict)

    def evolve(self, event: Envelope) -> None:
        match data := event.data:
            case FeedbackRecorded():
                self.feedbacks += 1
                card = f"{data.card_id}/{data.outcome}"
                if judges_words(data):
                    self._number(event, card)
                self.lacks_parts = card == self.last_card and data.parts_to_come > 0
            case PromptKept():
                self.unprompted.pop(data.feedback_id, None)
            case BatchCut():
                self.cut_through, self.feedbacks, self.waiting_since = data.through, 0, None
                self._open(event, data.batch_id, True, data.after, BatchOptions())
            case BatchRequested() if len(self.unwritten) < MOST_REQUESTS:
                self._open(event, data.batch_id, False, 0, data.options)
            case BatchWritten():
                self.unwritten.pop(data.manifest.id, None)

    def due(self, settings: FeedbackSettings) -> datetime | None:
        hours = settings.dpo_export_interval_hours
        if not (hours and self.waiting_since) or self._is_writing_a_cut():
            return None
        return self.waiting_since + timedelta(hours=hours)

    def cuts(self, settings: FeedbackSettings, cause: str, now: datetime) -> Iterator[BatchCut]:
        """One at a time, so that an object store that is down makes the next larger, not more."""
        is_full = 0 < settings.dpo_export_threshold <= self.feedbacks
        is_due = (due := self.due(settings)) and due <= now
        if self.count > self.cut_through and (is_full or is_due) and not self._is_writing_a_cut():
            yield BatchCut(
                batch_id=derived_id("batch", cause), after=self.cut_through, through=self.count
            )

    def jobs(self, settings: Settings, local_only: dict[str, datetime]) -> Iterator[Job]:
        for feedback_id, (number, origin) in self.unprompted.items():
            prompting = Prompting(
                feedback_id=feedback_id, number=number, settings=settings, local_only=local_only
            )
            yield Job(f"prompt/{feedback_id}", origin, prompting)
        for batch_id, (batching, origin) in self.unwritten.items():
            if self.has_prompts_through(batching.through):
                request = batching.model_copy(update={"local_only": local_only})
                yield Job(f"batch/{batch_id}", origin, request)

    def has_prompts_through(self, last: int) -> bool:
        if self.lacks_parts and self.count <= last:
            return False
        return all(number > last for number, _ in self.unprompted.values())

    def _number(self, event: Envelope, card: str) -> None:
        if card != self.last_card:
            self.count, self.last_card = self.count + 1, card
            self.waiting_since = self.waiting_since or event.time
        self.unprompted[event.id] = (self.count, event.origin)
        if len(self.unprompted) > MOST_UNPROMPTED:
            del self.unprompted[next(iter(self.unprompted))]

    def _open(
        self, event: Envelope, batch_id: str, scheduled: bool, after: int, options: BatchOptions
    ) -> None:
        batching = Batching(
            batch_id=batch_id,
            time=event.time,
            scheduled=scheduled,
            after=after,
            through=self.count,
            options=options,
        )
        self.unwritten[batch_id] = (batching, event.origin)

    def _is_writing_a_cut(self) -> bool:
        return any(batching.scheduled for batching, _ in self.unwritten.values())
