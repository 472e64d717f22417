"""One row for each prediction that has an outcome."""

from collections.abc import Iterator

from crosspoll_common.projection import Change, Table
from crosspoll_events.envelope import Envelope, Retention
from crosspoll_events.feedback import FeedbackRecorded

FEEDBACK = Table(
    "feedback",
    (
        "card_id",
        "topic_key",
        "category",
        "confidence",
        "outcome",
        "evidence",
        "rejection_reason",
        "modification",
        "response_time_ms",
        "interaction_depth",
    ),
    Retention.FEEDBACK,
)


def project(event: Envelope) -> Iterator[Change]:
    if isinstance(data := event.data, FeedbackRecorded):
        yield FEEDBACK.put(
            data.prediction.id,
            card_id=data.card_id,
            topic_key=data.prediction.topic_key,
            category=data.prediction.category,
            confidence=data.prediction.confidence,
            outcome=data.outcome,
            evidence=data.evidence,
            rejection_reason=data.rejection_reason,
            modification=data.modification,
            response_time_ms=data.response_time_ms,
            interaction_depth=data.interaction_depth,
        )
