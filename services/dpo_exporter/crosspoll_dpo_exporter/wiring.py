import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from crosspoll_common.resources import Resources
from crosspoll_common.rules import Job
from crosspoll_common.service import Service, Worker
from crosspoll_dpo_exporter import metrics
from crosspoll_dpo_exporter.batches import batch_of
from crosspoll_dpo_exporter.batching import Batching, Prompting
from crosspoll_dpo_exporter.refining import Training
from crosspoll_dpo_exporter.rules import RULES, ExporterState
from crosspoll_dpo_exporter.shelf import Shelf
from crosspoll_dpo_exporter.trainer import Trainer
from crosspoll_events.envelope import Event
from crosspoll_events.refinement import BATCHES, BatchWritten, PromptKept

# A training may wait behind other people's. It has a shorter deadline of its own once it starts.
DEADLINE_SECONDS = 7 * 86_400


@asynccontextmanager
async def service(resources: Resources) -> AsyncIterator[Service[ExporterState]]:
    shelf = Shelf(resources.postgres)
    trainer = Trainer(resources, shelf)
    writing = asyncio.Semaphore(2)  # Each holds up to a year of someone's prompts in memory.

    async def write(user: str, job: Batching) -> BatchWritten:
        async with writing:
            examples = await shelf.examples(user, job.after, job.through, job.local_only)
            manifest, content = await asyncio.to_thread(batch_of, job, examples)
            document = await resources.documents.put(user, BATCHES, content)
        return BatchWritten(manifest=manifest, document=document, local_only=tuple(job.local_only))

    async def work(user: str, job: Job) -> Event:
        match request := job.request:
            case Prompting():
                prompt = await shelf.prompt(user, request)
                return PromptKept(
                    feedback_id=request.feedback_id, number=request.number, prompt=prompt
                )
            case Batching():
                return await write(user, request)
        assert isinstance(request, Training)
        return await trainer.train(user, job.origin, request)

    yield Service(RULES, worker=Worker(work, DEADLINE_SECONDS), observe=metrics.observe)
