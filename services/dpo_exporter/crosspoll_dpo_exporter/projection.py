"""Answers with their prompts, where those come from, and each batch and training."""

from collections.abc import Iterator

from crosspoll_common.projection import Change, Table
from crosspoll_events.envelope import Envelope, Retention
from crosspoll_events.feedback import FeedbackRecorded
from crosspoll_events.frames import FrameBuilt
from crosspoll_events.refinement import BatchWritten, PromptKept
from crosspoll_events.training import (
    TrainingCancelled,
    TrainingFailed,
    TrainingQueued,
    TrainingStarted,
    TwinDeclined,
    TwinPromoted,
    TwinTrained,
)
from crosspoll_events.twin import InferenceEnded, InferenceRequested

FRAMES = Table("frames", ("built",), Retention.CONTEXT)
INFERENCES = Table("inferences", ("request", "hosted"), Retention.CONTEXT)
ANSWERS = Table("answers", ("card_id", "part", "feedback", "number", "prompt"), Retention.FEEDBACK)
BATCHES = Table(
    "batches", ("scheduled", "oldest", "manifest", "document", "local_only"), Retention.FEEDBACK
)
TRAININGS = Table(
    "trainings",
    (
        "scheduled",
        "started_at",
        "pairs",
        "comparison",
        "promoted",
        "declined",
        "problem",
        "cancelled",
    ),
    Retention.FEEDBACK,
)
TABLES = (FRAMES, INFERENCES, ANSWERS, BATCHES, TRAININGS)


def project(event: Envelope) -> Iterator[Change]:
    match data := event.data:
        case FrameBuilt():
            yield FRAMES.put(data.frame.id, built=data)
        case InferenceRequested():
            yield INFERENCES.put(event.id, request=data)
        case InferenceEnded() if data.suggestions and data.attempts:
            yield INFERENCES.patch(data.request_id, hosted=data.attempts[-1].hosted)
        case FeedbackRecorded() if data.outcome != "expired":
            card = data.prediction.model_copy(update={"embedding": None})
            yield ANSWERS.put(
                event.id,
                card_id=data.card_id,
                part=(event.cause and event.cause.index) or 1,
                feedback=data.model_copy(update={"prediction": card}),
            )
        case PromptKept():
            yield ANSWERS.patch(data.feedback_id, number=data.number, prompt=data.prompt)
        case BatchWritten(manifest=manifest):
            yield BATCHES.put(
                manifest.id,
                scheduled=manifest.scheduled,
                oldest=manifest.oldest,
                manifest=manifest,
                document=data.document,
                local_only=data.local_only,
            )
        case TrainingQueued():
            yield TRAININGS.put(event.id, scheduled=data.scheduled)
        case TrainingStarted():
            yield TRAININGS.patch(data.run_id, started_at=event.time)
        case TwinTrained():
            yield TRAININGS.patch(data.run_id, pairs=data.pairs)
        case TrainingFailed():
            yield TRAININGS.patch(data.run_id, problem=data.problem)
        case TrainingCancelled():
            yield TRAININGS.patch(data.run_id, cancelled=True)
        case TwinPromoted():
            yield TRAININGS.patch(data.run_id, promoted=data.adapter, comparison=data.comparison)
        case TwinDeclined():
            yield TRAININGS.patch(data.run_id, declined=data.reason, comparison=data.comparison)
