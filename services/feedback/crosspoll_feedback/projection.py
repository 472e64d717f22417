"""One row for each prediction that has an outcome, and one for each refit that was judged."""

from collections.abc import Iterator

from crosspoll_common.projection import Change, Table
from crosspoll_events.calibration import RefitJudged
from crosspoll_events.envelope import Envelope, Retention
from crosspoll_events.feedback import FeedbackRecorded
from crosspoll_feedback.calibrating import tests_confidence

FEEDBACK = Table(
    "feedback",
    (
        "card_id",
        "topic_key",
        "title",
        "category",
        "kind",
        "confidence",
        "terms",
        "tests_confidence",
        "outcome",
        "evidence",
        "rejection_reason",
        "modification",
        "response_time_ms",
        "interaction_depth",
    ),
    Retention.FEEDBACK,
)
REFITS = Table("refits", ("judgement",), Retention.FEEDBACK)


def project(event: Envelope) -> Iterator[Change]:
    if isinstance(data := event.data, FeedbackRecorded):
        yield FEEDBACK.put(
            data.prediction.id,
            card_id=data.card_id,
            topic_key=data.prediction.topic_key,
            title=data.prediction.title,
            category=data.prediction.category,
            kind=data.prediction.kind,
            confidence=data.prediction.confidence,
            terms=data.prediction.terms,
            tests_confidence=tests_confidence(data),
            outcome=data.outcome,
            evidence=data.evidence,
            rejection_reason=data.rejection_reason,
            modification=data.modification,
            response_time_ms=data.response_time_ms,
            interaction_depth=data.interaction_depth,
        )
    elif isinstance(data, RefitJudged):
        yield REFITS.put(event.id, judgement=data)
