"""When learning runs, and why it did not."""

from typing import Literal, get_args

from pydantic import AwareDatetime

from crosspoll_events.envelope import Event, Firing, Retention
from crosspoll_events.learning import LearningTask
from crosspoll_events.model import Model
from crosspoll_events.settings import LearningSettings

TASKS: tuple[LearningTask, ...] = get_args(LearningTask)
"""In the order in which they run, since each works on what the one before it left."""

SkipReason = Literal["in_use", "battery", "cpu", "crowded"]


def hours_between(task: LearningTask, settings: LearningSettings) -> int:
    return {
        "ingestion": settings.ingestion_hours,
        "cleanup": settings.cleanup_hours,
        "patterns": settings.patterns_hours,
        "skills": settings.skills_hours,
        "prompts": settings.prompts_hours,
    }[task]


class PlannedTask(Model):
    task: LearningTask
    since: AwareDatetime
    """When its last run ended or, before the first, when it got something to learn from."""
    has_run: bool = False
    failures: int = 0
    """In a row."""
    due_at: AwareDatetime


class LearningPlanned(Event):
    """When each task is next due. One with nothing to learn from is left out."""

    retention = Retention.FEEDBACK

    tasks: tuple[PlannedTask, ...] = ()


class LearningCameDue(Firing):
    """A task's time has come, or a run has taken too long."""

    retention = Retention.CONTEXT


class SafeguardsRead(Event):
    """How the machine was doing when a task came due."""

    retention = Retention.CONTEXT

    cpu_percent: float
    """Of the machine or, in a container with a CPU quota, of that."""
    battery_percent: float | None = None
    """Absent on mains power."""
    shared_with: int = 0
    """How many users were given this same reading before."""


class LearningSkipped(Event):
    """A safeguard held back the tasks that were due."""

    retention = Retention.CONTEXT

    tasks: tuple[LearningTask, ...]
    reason: SkipReason
    explanation: str
    times: int = 1
    """In a row."""
    retry_at: AwareDatetime


class LearningRequested(Event):
    """The person wants these tasks run now, whatever the safeguards say."""

    retention = Retention.PREDICTIONS

    tasks: tuple[LearningTask, ...]


class LearningQueued(Event):
    """A run that was asked for starts as soon as those before it have ended."""

    retention = Retention.PREDICTIONS

    run_id: str
    task: LearningTask


class LearningTimedOut(Event):
    """The scheduler stopped waiting for a run, and counts it as failed."""

    retention = Retention.PREDICTIONS

    run_id: str
    task: LearningTask
    problem: str
