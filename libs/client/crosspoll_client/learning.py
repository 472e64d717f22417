"""Unattended learning: what ran, what is next, and what is in force."""

from collections.abc import Iterable, Iterator
from typing import Literal

from pydantic import AwareDatetime, Field

from crosspoll_client.fields import Request
from crosspoll_client.insights import Insight
from crosspoll_client.learned import Spend
from crosspoll_client.polling import polled
from crosspoll_client.transport import Transport, segment
from crosspoll_events.learning import LearningOutcome, LearningTask
from crosspoll_events.model import Model
from crosspoll_events.scheduling import SkipReason


class NewLearningRuns(Request):
    tasks: tuple[LearningTask, ...] = Field((), max_length=100)
    """With none, all of them."""


class LearningRun(LearningOutcome):
    id: str
    task: LearningTask
    time: AwareDatetime
    """When it started or, while it waits for another, when it was asked for."""
    asked: bool
    status: Literal["waiting", "running", "done", "failed"]
    ended_at: AwareDatetime | None = None

    @property
    def is_open(self) -> bool:
        return self.status in ("waiting", "running")


class LearningSkip(Model):
    time: AwareDatetime
    reason: SkipReason
    explanation: str
    times: int
    """In a row."""
    retry_at: AwareDatetime


class LearningTaskStatus(Model):
    task: LearningTask
    every_hours: int
    last_run: LearningRun | None = None
    next_at: AwareDatetime | None = None
    """Absent if it has nothing to learn from, or `learning.enabled` is off."""
    failures: int = 0
    """In a row."""
    skipped: LearningSkip | None = None
    """Why it has not started, though it is due."""


class LearningStatus(Model):
    enabled: bool
    steer: bool
    tasks: tuple[LearningTaskStatus, ...]
    today: Spend


class LearningInsights(Model):
    steer: bool
    """If not, trust, experience, skills and prompt versions have no say in an answer."""
    in_force: tuple[Insight, ...]
    recent: tuple[LearningRun, ...]
    """The latest runs that changed something, newest first."""


class LearningApi(Transport):
    def learning_status(self) -> LearningStatus:
        return LearningStatus.model_validate(self.call("GET", "/learning/status"))

    def learning_insights(self) -> LearningInsights:
        return LearningInsights.model_validate(self.call("GET", "/learning/insights"))

    def learning_runs(self) -> list[LearningRun]:
        """Newest first."""
        return [LearningRun.model_validate(each) for each in self.call("GET", "/learning/runs")]

    def learning_run(self, run_id: str) -> LearningRun:
        return LearningRun.model_validate(self.call("GET", f"/learning/runs/{segment(run_id)}"))

    def start_learning(self, *tasks: LearningTask) -> list[LearningRun]:
        """These tasks, or all, whatever the safeguards say. Returns at once."""
        started = self.call("POST", "/learning/runs", json={"tasks": tasks})
        return [LearningRun.model_validate(each) for each in started]

    def await_learning(self, runs: Iterable[LearningRun]) -> Iterator[LearningRun]:
        """Each run once it has ended. It rides out a restart."""
        for run in runs:
            yield self._ended(run.id)

    def run_learning(self, *tasks: LearningTask) -> list[LearningRun]:
        """Start them, and return once they have all ended."""
        return list(self.await_learning(self.start_learning(*tasks)))

    def _ended(self, run_id: str) -> LearningRun:
        return next(run for run in polled(lambda: self.learning_run(run_id)) if not run.is_open)
