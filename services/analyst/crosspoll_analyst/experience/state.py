"""Only what steers is remembered here. The rest of the record is in its row."""

from collections.abc import Iterator
from datetime import datetime

from pydantic import BaseModel, Field

from crosspoll_common.rules import Job
from crosspoll_events.envelope import Envelope, Origin, Retention
from crosspoll_events.experience import (
    ExperienceChanged,
    ExperienceReset,
    ProviderRecord,
    RouteLesson,
    Skill,
    SkillRestored,
    SkillRetired,
    SkillsChanged,
)
from crosspoll_events.learning import LearningEnded, LearningStarted, LearningTask
from crosspoll_events.model import Model
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.settings import Settings


class Run(Model):
    id: str
    origin: Origin


class Experience(BaseModel):
    runs: dict[LearningTask, Run] = Field(default_factory=dict)
    revision: int = 0
    """Counts the person's changes. Each starts the runs afresh, so that none undoes it."""
    reset_at: datetime | None = None
    routes: tuple[RouteLesson, ...] = ()
    providers: tuple[ProviderRecord, ...] = ()
    record_at: datetime | None = None
    skills: tuple[Skill, ...] = ()
    edition: int = 0
    skills_at: datetime | None = None

    def awaits(self, task: LearningTask, run_id: str) -> bool:
        return task in self.runs and self.runs[task].id == run_id


class ExperienceWork(Model):
    task: LearningTask
    run_id: str
    revision: int
    reset_at: datetime | None
    chain: tuple[str, ...]
    skills: tuple[Skill, ...]
    edition: int


def evolve(state: Experience, event: Envelope) -> None:
    match data := event.data:
        case LearningStarted(task="patterns" | "skills"):
            state.runs[data.task] = Run(id=data.run_id, origin=event.origin)
        case LearningEnded() if state.awaits(data.task, data.run_id):
            del state.runs[data.task]
        case ExperienceChanged(record=record):
            state.routes, state.providers = record.lessons, record.providers
            state.record_at = event.time
        case SkillsChanged():
            state.skills, state.edition, state.skills_at = data.skills, data.edition, event.time
        case SkillRetired() | SkillRestored():
            state.revision += 1
        case ExperienceReset():
            state.revision += 1
            state.reset_at = event.time


def jobs(state: Experience, settings: Settings) -> Iterator[Job]:
    for task, run in state.runs.items():
        work = ExperienceWork(
            task=task,
            run_id=run.id,
            revision=state.revision,
            reset_at=state.reset_at,
            chain=settings.research_chain,
            skills=state.skills,
            edition=state.edition,
        )
        yield Job(f"{task}/{run.id}/{state.revision}", run.origin, work)


def forget(state: Experience, expired: HistoryExpired) -> None:
    """What steers goes with the row that shows it."""
    if state.record_at and expired.covers(Retention.PATTERNS, state.record_at):
        state.routes, state.providers, state.record_at = (), (), None
    if state.skills_at and expired.covers(Retention.PATTERNS, state.skills_at):
        state.skills, state.skills_at = (), None
