"""Trains a twin in a process of its own, so that torch never enters the service's."""

import asyncio
import sys
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress

from pydantic import ValidationError

from crosspoll_common import clock
from crosspoll_common.documents import LARGEST_BYTES, Missing
from crosspoll_common.errors import Problem
from crosspoll_common.resources import Resources
from crosspoll_dpo_exporter.formats import Lines
from crosspoll_dpo_exporter.judging import split
from crosspoll_dpo_exporter.pairing import pairs_of
from crosspoll_dpo_exporter.refining import Training
from crosspoll_dpo_exporter.shelf import Shelf
from crosspoll_dpo_exporter.twin import require_extra
from crosspoll_dpo_exporter.twin.lesson import Adapter, Lesson, Report
from crosspoll_events.envelope import Event, Origin, new_input
from crosspoll_events.refinement import BatchOptions
from crosspoll_events.training import (
    ADAPTERS,
    TrainedTwin,
    TrainingFailed,
    TrainingStarted,
    TwinTrained,
)

LONGEST_HOURS = 24
MOST_STARTS = 3
PROGRAM = (sys.executable, "-P", "-m", "crosspoll_dpo_exporter.twin")

# It is trained here and served nearby, so it may learn from local-only sources too.
_LINES = Lines(BatchOptions(twin_form=True, with_local_only=True))


class Trainer:
    def __init__(self, resources: Resources, shelf: Shelf) -> None:
        self._resources, self._shelf = resources, shelf
        self._turn = asyncio.Lock()

    async def train(self, user: str, origin: Origin, job: Training) -> Event:
        try:
            return await self._train(user, origin, job)
        except Problem as problem:
            return TrainingFailed(run_id=job.run_id, problem=str(problem))

    async def _train(self, user: str, origin: Origin, job: Training) -> TwinTrained:
        require_extra("where the dpo_exporter service runs")
        if job.starts >= MOST_STARTS:
            raise Problem(
                f"It was cut short {job.starts} times. The service may be short of memory: "
                "give it more, or set a smaller server.twin_base_model."
            )
        resources, config, current = self._resources, self._resources.config, job.current
        examples = await self._shelf.examples(user, 0, job.through, {})
        pairs = list(filter(_LINES.tells_apart, await asyncio.to_thread(pairs_of, examples)))
        training, held_out = split(pairs, current.trained_through if current else 0)
        async with self._turn:
            lesson = Lesson(
                base_model=config.twin_base_model,
                epochs=config.twin_epochs,
                threads=config.twin_threads,
                most=job.most,
                training=[_LINES.dpo_conversational(pair) for pair in training],
                held_out=[_LINES.dpo_conversational(pair) for pair in held_out],
                current=await self._adapter(user, current) if current else None,
            )
            started = TrainingStarted(run_id=job.run_id)
            await resources.log.append(
                new_input(started, user=user, time=clock.now(), source="dpo_exporter", after=origin)
            )
            report = await teach(lesson)
        if len(report.weights) > LARGEST_BYTES:
            raise Problem(
                "The adapter is too large to store. Set a smaller server.twin_base_model."
            )
        return TwinTrained(
            run_id=job.run_id,
            adapter=await resources.documents.put(user, ADAPTERS, report.weights),
            base_model=lesson.base_model,
            compared_with=current.adapter if current else "",
            pairs=len(training),
            trained_through=training[-1].later.number,
            held_out=report.scores,
            answers_tried=report.answers_tried,
            answers_valid=report.answers_valid,
        )

    async def _adapter(self, user: str, twin: TrainedTwin) -> Adapter:
        try:
            weights = await self._resources.documents.get(user, ADAPTERS, twin.adapter)
        except Missing:
            raise Problem(
                "The current twin's adapter is not stored here. Run `crosspoll twin rollback`."
            ) from None
        return Adapter(base_model=twin.base_model, weights=weights)


async def teach(lesson: Lesson) -> Report:
    """Its input stays open, so the process can tell if this one is killed, and end too."""
    child = await asyncio.create_subprocess_exec(
        *PROGRAM, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, start_new_session=True
    )
    assert child.stdin
    assert child.stdout
    try:
        async with asyncio.timeout(LONGEST_HOURS * 3_600):
            child.stdin.write(lesson.model_dump_json().encode() + b"\n")
            output, code = await child.stdout.read(), await child.wait()
        report = Report.model_validate_json(output)
    except TimeoutError:
        raise Problem(
            f"It took over {LONGEST_HOURS} hours. Raise server.twin_threads, or set a smaller "
            "server.twin_base_model."
        ) from None
    except ValidationError:
        raise Problem(
            f"The training process ended with code {code}. It may have run out of memory: "
            "set a smaller server.twin_base_model."
        ) from None
    finally:
        child.stdin.close()
        with suppress(ProcessLookupError):
            child.terminate()
        await child.wait()  # Its memory is free before the next run's turn.
    if report.problem:
        raise Problem(report.problem)
    return report
