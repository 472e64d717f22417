"""Unattended learning: what ran, what is next, and what is in force."""

from uuid import UUID

from fastapi import APIRouter, HTTPException

from crosspoll_client.learning import (
    LearningInsights,
    LearningRun,
    LearningSkip,
    LearningStatus,
    LearningTaskStatus,
    NewLearningRuns,
)
from crosspoll_common import clock
from crosspoll_events.learning import LearningStarted, LearningTask
from crosspoll_events.scheduling import TASKS, LearningPlanned, LearningRequested, hours_between
from crosspoll_events.spending import LEARNING
from crosspoll_gateway.access import Caller, Signed, limit_rate
from crosspoll_gateway.accounts import settings_of
from crosspoll_gateway.inbox import rebuilt, tell
from crosspoll_gateway.routes import experience, interests, knowledge, prompts, trust
from crosspoll_gateway.spending import spend_of

routes = APIRouter(prefix="/learning", tags=["learning"])

SERVICE = "learning_scheduler"
REQUESTS_AN_HOUR = 60
MOST_LISTED = 200
MOST_RECENT_CHANGES = 10

_PARTS = (knowledge, interests, trust, experience, prompts)
_RUNS = f"{SERVICE}.learning_runs_v1"


@routes.get("/status")
async def learning_status(caller: Signed) -> LearningStatus:
    """What is reserved for a model call under way counts as spent."""
    settings = (await settings_of(caller.resources, caller.user)).settings
    learning, last_runs = settings.learning, await _latest_runs(caller)
    async with rebuilt(caller.resources, SERVICE, caller.user, LearningPlanned) as views:
        planned = await views.fetch(
            f"""
            SELECT plan.task, failures, greatest(due_at, retry_at) AS next_at,
                   time, reason, explanation, times, retry_at
            FROM {SERVICE}.planned_tasks_v1 AS plan
            LEFT JOIN {SERVICE}.learning_skips_v1 AS skip
              ON (skip.user_id, skip.task) = (plan.user_id, plan.task) AND skip.time >= due_at
            WHERE plan.user_id = $1
            """,
            caller.user,
        )
    plan = {row["task"]: dict(row) for row in planned if learning.enabled}

    def status_of(task: LearningTask) -> LearningTaskStatus:
        row = plan.get(task, {})
        return LearningTaskStatus(
            task=task,
            every_hours=hours_between(task, learning),
            last_run=last_runs.get(task),
            next_at=row.get("next_at"),
            failures=row.get("failures", 0),
            skipped=LearningSkip.model_validate(row) if row.get("reason") else None,
        )

    budget_usd = settings.safety.learning_budget_micro_usd / 1e6
    return LearningStatus(
        enabled=learning.enabled,
        steer=learning.steer,
        tasks=tuple(map(status_of, TASKS)),
        today=await spend_of(caller.resources, caller.user, LEARNING, budget_usd, clock.now()),
    )


@routes.get("/insights")
async def learning_insights(caller: Signed) -> LearningInsights:
    settings = (await settings_of(caller.resources, caller.user)).settings
    changed = f"changes != '[]' ORDER BY time DESC LIMIT {MOST_RECENT_CHANGES}"
    return LearningInsights(
        steer=settings.learning.steer,
        in_force=tuple([insight for part in _PARTS for insight in await part.insights(caller)]),
        recent=tuple(await _runs(caller, changed)),
    )


@routes.post("/runs", status_code=202)
async def start_learning(caller: Signed, wanted: NewLearningRuns) -> list[LearningRun]:
    """They run one at a time, whatever the safeguards and `learning.enabled` say.

    The budget still holds. A task that is waiting already is not queued again.
    """
    resources, user = caller.resources, caller.user
    await limit_rate(resources, f"learning:{user}", REQUESTS_AN_HOUR, 3_600)
    tasks = tuple(task for task in TASKS if task in (wanted.tasks or TASKS))
    await tell(resources, SERVICE, user, LearningRequested(tasks=tasks))
    if await _is_parked(caller):
        raise HTTPException(409, "It waits behind a bad event. See `crosspoll parked`.")
    latest = await _latest_runs(caller)
    return [latest[task] for task in tasks if task in latest]


@routes.get("/runs")
async def list_learning_runs(caller: Signed) -> list[LearningRun]:
    """The latest 200, newest first."""
    return await _runs(caller, f"true ORDER BY time DESC LIMIT {MOST_LISTED}")


@routes.get("/runs/{run_id}")
async def get_learning_run(caller: Signed, run_id: UUID) -> LearningRun:
    if not (found := await _runs(caller, "id = $2", str(run_id))):
        raise HTTPException(404, "There is no such run. See `crosspoll learning status`.")
    return found[0]


async def _is_parked(caller: Caller) -> bool:
    query = f"SELECT true FROM {SERVICE}.parked_v1 WHERE user_id = $1"
    return bool(await caller.resources.postgres.fetchval(query, caller.user))


async def _latest_runs(caller: Caller) -> dict[LearningTask, LearningRun]:
    """One that waits comes after one that runs, though it may have been asked for earlier."""
    latest = f"""
        id IN (
            SELECT DISTINCT ON (task) id FROM {_RUNS} WHERE user_id = $1
            ORDER BY task, status = 'waiting' DESC, time DESC
        )
    """
    return {run.task: run for run in await _runs(caller, latest)}


async def _runs(caller: Caller, condition: str, *values: str) -> list[LearningRun]:
    query = f"SELECT * FROM {_RUNS} WHERE user_id = $1 AND {condition}"
    async with rebuilt(caller.resources, SERVICE, caller.user, LearningStarted) as views:
        rows = await views.fetch(query, caller.user, *values)
    return [LearningRun.model_validate(dict(row)) for row in rows]
