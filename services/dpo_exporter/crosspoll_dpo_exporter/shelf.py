"""Reads the service's own tables, for its jobs."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from crosspoll_common import clock
from crosspoll_common.database import Pool
from crosspoll_dpo_exporter import prompts
from crosspoll_dpo_exporter.batching import Prompting
from crosspoll_dpo_exporter.examples import Example, Part, examples_of
from crosspoll_dpo_exporter.pairing import PAIRED_WITHIN
from crosspoll_events.feedback import FeedbackRecorded
from crosspoll_events.frames import FrameBuilt
from crosspoll_events.refinement import CardPrompt
from crosspoll_events.twin import InferenceRequested


class Shelf:
    def __init__(self, postgres: Pool) -> None:
        self._postgres = postgres

    async def prompt(self, user: str, job: Prompting) -> CardPrompt:
        kept_for = timedelta(days=job.settings.retention.feedback_days)
        row = await self._postgres.fetchrow(
            """
            SELECT feedback, built, request, hosted FROM dpo_exporter.answers AS a
            LEFT JOIN dpo_exporter.frames AS f
              ON (f.user_id, f.id) = ($1, feedback #>> '{prediction,contextFrameId}')
            LEFT JOIN dpo_exporter.inferences AS i
              ON (i.user_id, i.id) = ($1, feedback #>> '{prediction,metadata,inferenceId}')
            WHERE (a.user_id, a.id) = ($1, $2) AND a.time > $3
            """,
            *(user, job.feedback_id, clock.now() - kept_for),
        )
        if not row:  # The answer has expired. A prompt logged now would outlive it by a year.
            return CardPrompt(key="", instructions="", context="")
        card = FeedbackRecorded.model_validate(row["feedback"]).prediction
        if not row["built"]:
            return prompts.of_card_without_frame(card, job.settings, job.local_only)
        built = FrameBuilt.model_validate(row["built"])
        if not row["request"]:
            return prompts.of_other_card(card, built, job.settings)
        request = InferenceRequested.model_validate(row["request"])
        return prompts.of_twin_card(card, request, bool(row["hosted"]), built.local_only)

    async def examples(
        self, user: str, after: int, through: int, local_only: Mapping[str, datetime]
    ) -> list[Example]:
        """Those in the range, after the earlier ones that they could pair with."""
        rows = await self._postgres.fetch(
            """
            SELECT number, time, feedback, prompt FROM dpo_exporter.answers
            WHERE user_id = $1 AND number <= $3 AND prompt ->> 'key' <> '' AND time >= (
                SELECT min(time) FROM dpo_exporter.answers WHERE user_id = $1 AND number > $2
            ) - $4::interval
            ORDER BY number, part
            """,
            *(user, after, through, PAIRED_WITHIN),
        )
        parts = (
            Part(
                number, time, FeedbackRecorded.model_validate(said), CardPrompt.model_validate(told)
            )
            for number, time, said, told in rows
        )
        return examples_of(parts, local_only)
