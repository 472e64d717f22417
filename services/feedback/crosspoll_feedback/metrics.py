"""What people make of their cards."""

from prometheus_client import Counter

from crosspoll_events.calibration import RefitJudged
from crosspoll_events.envelope import Envelope
from crosspoll_events.feedback import FeedbackRecorded

FEEDBACK = Counter("crosspoll_feedback", "What became of predictions.", ["outcome"])
REFITS = Counter("crosspoll_refits", "New calibrations, as judged.", ["outcome"])


def observe(event: Envelope) -> None:
    match data := event.data:
        case FeedbackRecorded():
            FEEDBACK.labels(data.outcome).inc()
        case RefitJudged():
            REFITS.labels("adopted" if data.adopted else "declined").inc()
