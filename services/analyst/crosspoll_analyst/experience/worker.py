"""Reads the person's latest cases for a run. A run always ends: the scheduler tries it again."""

import asyncio
from dataclasses import dataclass

import structlog

from crosspoll_analyst.experience.past import ClosedCase
from crosspoll_analyst.experience.state import ExperienceWork
from crosspoll_analyst.experience.studying import review_skills, study
from crosspoll_common import clock
from crosspoll_common.failures import describe
from crosspoll_common.resources import Resources
from crosspoll_common.rules import Job
from crosspoll_events.envelope import Event
from crosspoll_events.experience import ExperienceStudied, SkillsReviewed
from crosspoll_llm import Providers

logger = structlog.get_logger()

MOST_CASES = 1_000
READ_SECONDS = 120

_LATEST_CASES = """
    SELECT id, time, inquiry, brief IS NOT NULL AS is_brief, route, answer, rating,
           edited IS NOT NULL AS edited,
           (SELECT coalesce(jsonb_agg(jsonb_build_object(
                       'promptVersion', coalesce(result -> 'promptVersion', '""'),
                       'attempts', result -> 'attempts')), '[]')
            FROM analyst.steps
            WHERE user_id = $1 AND case_id = cases.id AND result -> 'attempts' <> '[]') AS steps
    FROM analyst.cases
    WHERE user_id = $1 AND status = 'answered' AND time > coalesce($2::timestamptz, '-infinity')
    ORDER BY time DESC LIMIT $3
"""


@dataclass(frozen=True)
class Student:
    resources: Resources
    providers: Providers

    async def run(self, user: str, job: Job) -> Event:
        work = job.request
        assert isinstance(work, ExperienceWork)
        try:
            rows = await self.resources.postgres.fetch(
                _LATEST_CASES, user, work.reset_at, MOST_CASES, timeout=READ_SECONDS
            )
            return await asyncio.to_thread(self._think, work, [dict(row) for row in rows])
        except Exception as error:
            logger.error("a study failed", task=work.task, user=user, error=describe(error))
            return _failed(work, f"The cases could not be studied: {describe(error)}.")

    def _think(self, work: ExperienceWork, newest_first: list[dict[str, object]]) -> Event:
        cases = [ClosedCase.model_validate(row) for row in reversed(newest_first)]
        if work.task == "skills":
            return review_skills(work, cases, clock.now())
        return study(work, cases, self.providers)


def _failed(work: ExperienceWork, problem: str) -> Event:
    if work.task == "skills":
        return SkillsReviewed(
            run_id=work.run_id, revision=work.revision, edition=work.edition, problem=problem
        )
    return ExperienceStudied(run_id=work.run_id, revision=work.revision, problem=problem)
