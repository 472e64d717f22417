"""Calls the models, and has the answer embedded."""

from dataclasses import asdict
from datetime import timedelta

import structlog

from crosspoll_common import clock
from crosspoll_common.errors import Problem
from crosspoll_common.failures import describe
from crosspoll_common.log import EventLog
from crosspoll_common.lookups import look_up
from crosspoll_events.embeddings import EMBED_SUBJECT, Embeddings, TextsToEmbed
from crosspoll_events.envelope import Origin
from crosspoll_events.guesses import guesses_up_to, validated
from crosspoll_events.spending import PREDICTIONS
from crosspoll_events.twin import (
    InferenceEnded,
    InferenceRequested,
    ModelHealth,
    ModelsHealth,
    ModelsToCheck,
)
from crosspoll_llm import Prompt, Providers
from crosspoll_llm.log_purse import LogPurse
from crosspoll_predictor.twin.state import Inference

logger = structlog.get_logger()

STALE_AFTER = timedelta(minutes=10)
TOKENS_A_PREDICTION = 300
EMBEDDING_PATIENCE_SECONDS = 45


class TwinWorker:
    def __init__(self, log: EventLog, providers: Providers) -> None:
        self._log, self._providers = log, providers

    async def infer(self, user: str, origin: Origin, job: Inference) -> InferenceEnded:
        """It never raises: the runtime would try again, and pay again."""
        problem = "The moment had passed by the time the model could be asked."
        try:
            if clock.now() - job.asked_at < STALE_AFTER:
                return await self._embedded(job, await self._ask(user, origin, job))
        except Exception as error:
            problem = str(error) if isinstance(error, Problem) else f"It failed: {describe(error)}."
            logger.warning("the twin could not be asked", user=user, problem=problem)
        return InferenceEnded(request_id=job.request_id, problem=problem)

    async def check(self, wanted: ModelsToCheck) -> ModelsHealth:
        checks = await self._providers.check(wanted.chain)
        return ModelsHealth(models=tuple(ModelHealth(**asdict(check)) for check in checks))

    async def _ask(self, user: str, origin: Origin, job: Inference) -> InferenceEnded:
        request = job.request

        def prompt_for(hosted: bool) -> Prompt | None:
            context = request.context
            if hosted and request.shareable_context is not None:
                context = request.shareable_context
            most_tokens = TOKENS_A_PREDICTION * (request.most + 1)
            return Prompt(request.instructions, context, most_tokens) if context else None

        purse = LogPurse(self._log, "predictor", user, origin, PREDICTIONS)
        if await purse.was_opened(InferenceRequested):
            raise Problem("A restart cut it short. It may have been billed, so it is not repeated.")
        output = guesses_up_to(request.most)
        completion = await self._providers.complete(request.chain, prompt_for, output, purse)
        valid, faults = validated(completion.value, request) if completion.value else ([], [])
        return InferenceEnded(
            request_id=job.request_id,
            attempts=completion.attempts,
            suggestions=tuple(valid),
            discarded=tuple(faults),
            budget_returns_at=purse.returns_at,
            problem="" if completion.attempts else "Only local-only sources had changed.",
        )

    async def _embedded(self, job: Inference, ended: InferenceEnded) -> InferenceEnded:
        if not (count := len(ended.suggestions)):
            return ended
        texts = TextsToEmbed(texts=(*(s.text for s in ended.suggestions), *job.unembedded.values()))
        try:
            found = await look_up(
                self._log.nats,
                EMBED_SUBJECT,
                texts,
                Embeddings,
                seconds=EMBEDDING_PATIENCE_SECONDS,
                of="knowledge",
            )
        except Problem as problem:
            return ended.model_copy(update={"embedding_problem": str(problem)})
        suggestions = tuple(
            suggestion.model_copy(update={"embedding": embedding})
            for suggestion, embedding in zip(ended.suggestions, found.embeddings, strict=False)
        )
        rejections = dict(zip(job.unembedded, found.embeddings[count:], strict=True))
        return ended.model_copy(update={"suggestions": suggestions, "rejections": rejections})
