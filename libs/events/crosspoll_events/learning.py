"""Unattended learning. The scheduler starts a run, and the service whose task it is ends it."""

from datetime import timedelta
from typing import Literal

from crosspoll_events.envelope import Event, Retention
from crosspoll_events.model import Model

LearningTask = Literal["ingestion", "cleanup", "patterns", "skills", "prompts"]
"""The scheduler does the first, the knowledge store the second, and the analyst the rest."""

TOO_LATE = timedelta(days=1)
"""A run that was started longer ago than this is not done, whichever service it is for."""
PASSED_OVER = "It was passed over, because it was started over a day before."


class LearningStarted(Event):
    """A task is to run once. It takes the place of any earlier run of it that has not ended."""

    retention = Retention.PREDICTIONS

    run_id: str
    task: LearningTask
    asked: bool = False
    """The person asked for it, rather than its time having come."""


class LearningOutcome(Model):
    changes: tuple[str, ...] = ()
    """A short sentence for each thing that it changed. None quotes a question or an answer."""
    note: str = ""
    """Why it changed little or nothing, and what it could not use."""
    problem: str = ""
    """The run failed, and is to be tried again after a pause."""


class LearningEnded(LearningOutcome, Event):
    """It is always a rule's decision, and never a worker's result."""

    retention = Retention.PREDICTIONS

    run_id: str
    task: LearningTask
