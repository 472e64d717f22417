"""Runs an action, at most once unless it is safe to repeat."""

import asyncio
from zoneinfo import ZoneInfo

import structlog
from pydantic import ValidationError

from crosspoll_common import clock
from crosspoll_common.errors import Problem
from crosspoll_common.failures import describe
from crosspoll_common.log import is_conflict
from crosspoll_common.records import Outgoing
from crosspoll_common.resources import Resources
from crosspoll_common.web import Web
from crosspoll_events.actions import (
    ActionEnded,
    ActionOutcome,
    ActionStarted,
    Executors,
    ExecutorSummary,
    ExecutorsWanted,
)
from crosspoll_events.envelope import Origin, new_input
from crosspoll_events.subjects import event_filter
from crosspoll_router.acting import Execution
from crosspoll_router.executors.executor import (
    Occasion,
    OutcomeUnknown,
    executor_names,
    load_executor,
)

logger = structlog.get_logger()

PATIENCE_SECONDS = 30
LONGEST_REPORT = 4_000
INTERRUPTED = "crosspoll stopped while it ran, so it may or may not have happened."
RESTORED = "Its card is older than the last restore, so it may have run since that backup."
NOT_AGAIN = "It will not be tried again."


class ActionRunner:
    def __init__(self, resources: Resources, web: Web) -> None:
        self._resources, self._web = resources, web

    async def run(self, user: str, origin: Origin, job: Execution) -> ActionEnded:
        """It raises only if the log cannot be reached, and then before anything has run."""
        request = job.request

        def ended(outcome: ActionOutcome, report: str) -> ActionEnded:
            report = f"{report} {NOT_AGAIN}" if outcome == "unknown" else report
            return ActionEnded(card_id=request.card_id, outcome=outcome, report=_storable(report))

        try:
            executor = load_executor(request.command)
            arguments = executor.arguments.model_validate(request.arguments)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "its arguments"
            return ended("failed", f"{request.command} cannot take {where}: {first['msg']}.")
        except Problem as problem:
            return ended("failed", str(problem))

        is_late = clock.now() >= request.run_by
        if not executor.safe_to_repeat:
            restored_at = await self._resources.log.loaded_at()
            if restored_at and job.card_made_at < restored_at:
                return ended("unknown", RESTORED)
            if not await self._is_first(user, origin, request.card_id):
                return ended("unknown", INTERRUPTED)
        if is_late:
            return ended(
                "failed", "It was too late to do it. Had the card expired, or the host slept?"
            )
        occasion = Occasion(
            user=user,
            card_id=request.card_id,
            now=clock.now(),
            zone=ZoneInfo(job.timezone),
            channels=job.channels,
            resources=self._resources,
            web=self._web,
        )
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                done = await executor.run(arguments, occasion)
            extras = {"undo": done.undo, "alarm": done.alarm, "cancels_alarm": done.cancels_alarm}
            return ActionEnded.model_validate(dict(ended("done", done.report)) | extras)
        except OutcomeUnknown as problem:
            return ended("unknown", str(problem))
        except Problem as problem:
            return ended("failed", str(problem))
        except TimeoutError:
            return ended("unknown", f"It had not finished after {PATIENCE_SECONDS} seconds.")
        except Exception as error:
            logger.error("an executor failed", command=request.command, error=describe(error))
            return ended("unknown", f"It broke off ({type(error).__name__}).")

    async def _is_first(self, user: str, origin: Origin, card_id: str) -> bool:
        """Logs the start. Of two owners who both believe that the job is theirs, one is told no."""
        log, subject = self._resources.log, event_filter(user=user, type_name=ActionStarted.name)
        start = new_input(
            ActionStarted(card_id=card_id),
            user=user,
            time=clock.now(),
            source="router",
            after=origin,
        )
        last = 0
        while True:
            async for records in log.read([subject], last, await log.last_sequence()):
                for record in records:
                    last, earlier = record.sequence, record.event()
                    if earlier.data == start.data:
                        return earlier.id == start.id  # Ours, if only the acknowledgement was lost.
            try:
                expected = {"Nats-Expected-Last-Subject-Sequence": str(last)}
                await log.send(Outgoing.of(start), expected)
                return True
            except Exception as error:
                if not is_conflict(error):
                    raise


async def list_executors(_: ExecutorsWanted) -> Executors:
    def summary(command: str) -> ExecutorSummary:
        try:
            executor = load_executor(command)
        except Problem as problem:
            return ExecutorSummary(command=command, summary=str(problem), arguments={})
        schema = executor.arguments.model_json_schema()
        return ExecutorSummary(command=command, summary=executor.summary, arguments=schema)

    return Executors(executors=tuple(map(summary, executor_names())))


def _storable(report: str) -> str:
    return "".join(char for char in report[:LONGEST_REPORT] if char.isprintable() or char == "\n")
