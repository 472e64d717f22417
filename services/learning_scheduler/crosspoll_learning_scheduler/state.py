"""One user's schedule: what is due, what is running, and whether they are at work."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Self

from pydantic import BaseModel, Field

from crosspoll_common.rules import Job
from crosspoll_events.cards import CardAnswered
from crosspoll_events.cases import (
    CaseAnswered,
    CaseDeleted,
    CaseEdited,
    CaseOpened,
    CaseRated,
    QuestionAsked,
)
from crosspoll_events.envelope import Envelope, Event, Origin, Retention
from crosspoll_events.knowledge import DocumentIndexed
from crosspoll_events.learning import LearningEnded, LearningStarted, LearningTask
from crosspoll_events.model import Model
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.scheduling import (
    LearningCameDue,
    LearningPlanned,
    LearningQueued,
    LearningRequested,
    LearningSkipped,
    LearningTimedOut,
    PlannedTask,
    SafeguardsRead,
)
from crosspoll_events.settings import LearningSettings
from crosspoll_events.simulations import SimulationQuestioned, SimulationRequested

LONGEST_RUN = timedelta(hours=2)
LONGEST_CASE = timedelta(hours=1)
"""A case that is open for longer is stuck, and must not hold learning up for good."""
A_SLEEP = timedelta(minutes=1)
"""If a run's deadline is noticed this late, the host slept, and so did the run."""
REST = timedelta(seconds=30)
"""After a run or a sleep, so that the CPU is not read while it is still busy with that."""

_SIGNS_OF_USE = (
    QuestionAsked,
    CaseRated,
    CaseEdited,
    CardAnswered,
    SimulationRequested,
    SimulationQuestioned,
)
CONSUMES: set[type[Event]] = {
    *_SIGNS_OF_USE,
    CaseOpened,
    CaseAnswered,
    CaseDeleted,
    DocumentIndexed,
    LearningCameDue,
    SafeguardsRead,
    LearningRequested,
    LearningEnded,
}


class ReadingWanted(Model):
    """The job of reading the safeguards."""


class Run(BaseModel):
    id: str
    task: LearningTask
    deadline: datetime


class Schedule(BaseModel):
    plan: tuple[PlannedTask, ...] = ()
    queue: dict[LearningTask, str] = Field(default_factory=dict)
    """The id of each run that was asked for and has not started."""
    running: Run | None = None
    reading_for: Origin | None = None
    not_before: datetime | None = None
    skips: int = 0
    used_at: datetime | None = None
    open_cases: dict[str, datetime] = Field(default_factory=dict)
    last_case_at: datetime | None = None
    has_documents: bool = False

    def end(self, ending: LearningEnded | LearningTimedOut, now: datetime) -> None:
        """Only the run in progress can end, so a late or repeated ending changes nothing."""
        if self.running and self.running.id == ending.run_id:
            self.running, self.not_before = None, now + REST
            self.plan = tuple(
                _after_a_run(planned, bool(ending.problem), now)
                if planned.task == ending.task
                else planned
                for planned in self.plan
            )

    def after(self, ending: LearningEnded | LearningTimedOut, now: datetime) -> Self:
        """As it will be once that decision is applied."""
        later = self.model_copy()
        later.end(ending, now)
        return later

    def has_open_case(self, now: datetime) -> bool:
        return any(now - opened < LONGEST_CASE for opened in self.open_cases.values())

    def reconsider(self, now: datetime) -> None:
        """The settings changed, so whatever caused a skip may be gone."""
        self.not_before, self.skips = now, 0


def _after_a_run(planned: PlannedTask, failed: bool, now: datetime) -> PlannedTask:
    failures = planned.failures + 1 if failed else 0
    return planned.model_copy(update={"since": now, "has_run": True, "failures": failures})


def due(schedule: Schedule, settings: LearningSettings) -> datetime | None:
    if schedule.running:
        return schedule.running.deadline
    if schedule.reading_for or not (settings.enabled and schedule.plan):
        return None
    first = min(planned.due_at for planned in schedule.plan)
    return max(first, schedule.not_before or first)


def is_due(schedule: Schedule, settings: LearningSettings, now: datetime) -> bool:
    """Whether a task would start now, if the safeguards let it."""
    at = due(schedule, settings)
    return not schedule.running and at is not None and at <= now


def evolve(schedule: Schedule, settings: LearningSettings, event: Envelope) -> None:
    match event.data:
        case LearningPlanned(tasks=tasks):
            schedule.plan = tasks
        case LearningCameDue() if (run := schedule.running) and event.time > run.deadline + A_SLEEP:
            run.deadline = event.time + LONGEST_RUN
        case LearningCameDue() if is_due(schedule, settings, event.time):
            schedule.reading_for = event.origin
        case SafeguardsRead():
            schedule.reading_for = None
        case LearningSkipped(retry_at=retry_at, times=times):
            schedule.not_before, schedule.skips = retry_at, times
        case LearningQueued(run_id=run_id, task=task):
            schedule.queue[task] = run_id
        case LearningStarted(run_id=run_id, task=task):
            schedule.queue.pop(task, None)
            schedule.running = Run(id=run_id, task=task, deadline=event.time + LONGEST_RUN)
            schedule.skips = 0
        case LearningEnded() | LearningTimedOut() as ending:
            schedule.end(ending, event.time)
        case _:
            _follow_the_person(schedule, event)


def _follow_the_person(schedule: Schedule, event: Envelope) -> None:
    match event.data:
        case CaseOpened(case_id=case_id):
            recent = event.time - LONGEST_CASE
            schedule.open_cases = {
                case: opened for case, opened in schedule.open_cases.items() if opened > recent
            } | {case_id: event.time}
        case CaseAnswered(case_id=case_id):
            schedule.open_cases.pop(case_id, None)
            schedule.last_case_at = event.time
        case CaseDeleted(case_id=case_id):
            schedule.open_cases.pop(case_id, None)
        case DocumentIndexed():
            schedule.has_documents = True
        case data if isinstance(data, _SIGNS_OF_USE):
            schedule.used_at = event.time


def jobs(schedule: Schedule) -> Iterator[Job]:
    if origin := schedule.reading_for:
        yield Job(f"safeguards:{origin.id}", origin, ReadingWanted())


def forget(schedule: Schedule, expired: HistoryExpired) -> None:
    if schedule.last_case_at and expired.covers(Retention.FEEDBACK, schedule.last_case_at):
        schedule.last_case_at = None
