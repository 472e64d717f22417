"""What the rails decide, and whether reminders reach them on time."""

from prometheus_client import Counter, Histogram

from crosspoll_common import clock
from crosspoll_common.metrics import SECONDS
from crosspoll_events.envelope import Envelope
from crosspoll_events.predictions import PredictionsMade
from crosspoll_events.verdicts import CardApproved, PredictionHeld, PredictionSuppressed

VERDICTS = Counter(
    "crosspoll_verdicts", "Verdicts, by the rail that gave them.", ["verdict", "reason"]
)
REMINDER_DELAY = Histogram(
    "crosspoll_reminder_delay_seconds", "From a reminder's time to its verdict.", buckets=SECONDS
)
VERDICTS.labels("suppressed", "missed")  # From zero, so that the first one shows as an increase.


def observe(event: Envelope) -> None:
    match data := event.data:
        case PredictionsMade():
            for planned_for in filter(None, (made.planned_for for made in data.predictions)):
                REMINDER_DELAY.observe((clock.now() - planned_for).total_seconds())
        case CardApproved():
            VERDICTS.labels("approved", "").inc()
        case PredictionHeld():
            VERDICTS.labels("held", data.reason).inc()
        case PredictionSuppressed():
            VERDICTS.labels("suppressed", data.reason).inc()
