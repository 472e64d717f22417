"""What the rails decide, and whether reminders reach them on time."""

from prometheus_client import Counter, Gauge, Histogram

from crosspoll_common import clock
from crosspoll_common.database import Pool
from crosspoll_common.metrics import SECONDS
from crosspoll_events.envelope import Envelope
from crosspoll_events.predictions import PredictionsMade
from crosspoll_events.spending import MONTH, SpendRefused
from crosspoll_events.subjects import SYSTEM_USER
from crosspoll_events.verdicts import CardApproved, PredictionHeld, PredictionSuppressed

VERDICTS = Counter(
    "crosspoll_verdicts", "Verdicts, by the rail that gave them.", ["verdict", "reason"]
)
REMINDER_DELAY = Histogram(
    "crosspoll_reminder_delay_seconds", "From a reminder's time to its verdict.", buckets=SECONDS
)
REFUSALS = Counter("crosspoll_spend_refusals", "By the limit that refused.", ["limit"])
SPENT = Gauge("crosspoll_month_spent_micro_usd", "By all users, in this UTC month.")
CAP = Gauge("crosspoll_month_cap_micro_usd", "What all users together may spend in a month.")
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
        case SpendRefused():
            REFUSALS.labels("server" if event.user == SYSTEM_USER else data.limit).inc()


async def measure(postgres: Pool, cap: int) -> None:
    spent = await postgres.fetchval(
        "SELECT micro_usd FROM safety.spend_v1 WHERE (user_id, period) = ($1, $2) AND ends_at > $3",
        *(SYSTEM_USER, MONTH, clock.now()),
    )
    SPENT.set(spent or 0)
    CAP.set(cap)
