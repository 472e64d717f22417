"""When the twin is trained, and which one is the person's."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from pydantic import BaseModel, Field

from crosspoll_common.rules import Job
from crosspoll_dpo_exporter.judging import compare, objection
from crosspoll_events.envelope import Envelope, Event, Origin, Retention
from crosspoll_events.model import Model
from crosspoll_events.refinement import ExporterWoke, PromptKept
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.settings import FeedbackSettings
from crosspoll_events.training import (
    Serving,
    TrainedTwin,
    TrainingCancelled,
    TrainingFailed,
    TrainingQueued,
    TrainingRequested,
    TrainingStarted,
    TwinDeclined,
    TwinPromoted,
    TwinRollbackRequested,
    TwinRolledBack,
    TwinTrained,
)

MOST_TWINS = 5


class Training(Model):
    """A job."""

    run_id: str
    through: int
    starts: int
    most: int
    current: TrainedTwin | None


class Run(BaseModel):
    origin: Origin
    through: int
    starts: int = 0


class Refining(BaseModel):
    run: Run | None = None
    twins: list[TrainedTwin] = Field(default_factory=list)
    """Those that were promoted and not rolled back. The last is the current one."""
    serving: Serving = Serving()
    period_began: datetime | None = None
    """At the last run, or else at the first answer."""
    has_news: bool = False

    @property
    def current(self) -> str:
        return self.twins[-1].adapter if self.twins else ""

    def evolve(self, event: Envelope, answers: int) -> None:
        data = event.data
        self.serving = self.serving.after(data)
        match data:
            case PromptKept():
                self.period_began, self.has_news = self.period_began or event.time, True
            case TrainingQueued():
                self.run = Run(origin=event.origin, through=answers)
                self.period_began, self.has_news = event.time, False
            case TrainingStarted() if run := self._run(data.run_id):
                run.starts += 1
            case TrainingCancelled() | TrainingFailed() | TwinDeclined() if self._run(data.run_id):
                self.run = None
            case TwinPromoted():
                twin = TrainedTwin.model_validate(dict(data) | {"promoted_at": event.time})
                self.run, self.twins = None, [*self.twins, twin][-MOST_TWINS:]
            case TwinRolledBack():
                self.twins = [twin for twin in self.twins if twin.adapter != data.adapter]

    def decide(self, data: Event, settings: FeedbackSettings, now: datetime) -> Iterator[Event]:
        match data:
            case TrainingRequested() if not self.run:
                yield TrainingQueued()
            case ExporterWoke() if (due := self.due(settings)) and due <= now:
                yield TrainingQueued(scheduled=True)
            case TwinTrained() if self._run(data.run_id):
                yield self._verdict(data)
            case TwinRollbackRequested() if self.twins and data.adapter == self.current:
                restored = self.twins[-2].adapter if len(self.twins) > 1 else ""
                yield TwinRolledBack(adapter=data.adapter, restored=restored)

    def due(self, settings: FeedbackSettings) -> datetime | None:
        days = settings.twin_train_interval_days
        if self.run or not (days and self.has_news and self.period_began):
            return None
        return self.period_began + timedelta(days=days)

    def job(self, run: Run, most: int) -> Job:
        training = Training(
            run_id=run.origin.id,
            through=run.through,
            starts=run.starts,
            most=most,
            current=self.twins[-1] if self.twins else None,
        )
        return Job(f"train/{run.origin.id}", run.origin, training)

    def forget(self, expired: HistoryExpired) -> None:
        self.twins = [
            t for t in self.twins if not expired.covers(Retention.FEEDBACK, t.promoted_at)
        ]

    def _run(self, run_id: str) -> Run | None:
        return self.run if self.run and self.run.origin.id == run_id else None

    def _verdict(self, trained: TwinTrained) -> Event:
        comparison = compare(trained.held_out)
        if reason := objection(trained, comparison, self.current):
            return TwinDeclined(run_id=trained.run_id, reason=reason, comparison=comparison)
        return TwinPromoted(
            run_id=trained.run_id,
            adapter=trained.adapter,
            base_model=trained.base_model,
            trained_through=trained.trained_through,
            comparison=comparison,
        )
