import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

import structlog

from crosspoll_common.lookups import serve
from crosspoll_common.resources import Resources
from crosspoll_common.rules import Job
from crosspoll_common.service import Service, Worker
from crosspoll_events.envelope import Envelope, Event
from crosspoll_events.predictions import RuleFailed
from crosspoll_events.settings_text import resolve
from crosspoll_events.spending import BudgetNearlySpent, dollars
from crosspoll_events.subjects import SYSTEM_USER
from crosspoll_events.twin import CHECK_SUBJECT, ModelsToCheck
from crosspoll_llm import Providers
from crosspoll_predictor import metrics
from crosspoll_predictor.candidates import installed_rules
from crosspoll_predictor.habits import Relearning
from crosspoll_predictor.relearning import Relearner
from crosspoll_predictor.rules import rules_with
from crosspoll_predictor.state import PredictorState
from crosspoll_predictor.twin.personal import PersonalWorker
from crosspoll_predictor.twin.state import Inference

logger = structlog.get_logger()

# Every step has a shorter deadline of its own. This one is for a step that ignores it.
DEADLINE_SECONDS = 1_800


def observe(event: Envelope) -> None:
    metrics.observe(event)
    warn_the_operator(event)


def warn_the_operator(event: Envelope) -> None:
    if isinstance(failed := event.data, RuleFailed):
        logger.warning(
            "a rule failed",
            rule=failed.rule,
            error=failed.error,
            correlation_id=event.correlation_id,
        )
    elif isinstance(alert := event.data, BudgetNearlySpent) and event.user == SYSTEM_USER:
        logger.warning(
            "most of this server's monthly cap is spent",
            spent=dollars(alert.spent_micro_usd),
            cap=dollars(alert.budget_micro_usd),
        )


@asynccontextmanager
async def service(resources: Resources) -> AsyncIterator[Service[PredictorState]]:
    async with aclosing(Providers()) as providers:
        twin, relearner = PersonalWorker(resources, providers), Relearner(resources.postgres)

        async def work(user: str, job: Job) -> Event:
            if isinstance(job.request, Inference):
                return await twin.infer(user, job.origin, job.request)
            assert isinstance(job.request, Relearning)
            return await relearner.run(user, job.request)

        async def check_default_models() -> None:
            defaults = resolve(resources.config.defaults)
            chain = tuple(dict.fromkeys((*defaults.prediction.model, *defaults.research_chain)))
            for health in (await twin.check(ModelsToCheck(chain=chain))).models:
                if health.problem:
                    logger.warning("a model is unusable", model=health.model, why=health.problem)

        async def background() -> None:
            checks = serve(resources.log.nats, CHECK_SUBJECT, ModelsToCheck, twin.check)
            await asyncio.gather(checks, check_default_models())

        yield Service(
            rules_with(installed_rules()),
            worker=Worker(work, DEADLINE_SECONDS),
            observe=observe,
            background=background,
        )
