"""How right the cards have been."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Query

from crosspoll_client.calibration import Accuracy, Learning, Refit
from crosspoll_common import clock
from crosspoll_events.calibration import Calibration
from crosspoll_events.settings import Settings
from crosspoll_gateway import accuracy
from crosspoll_gateway.access import Caller, Signed
from crosspoll_gateway.accounts import settings_of

routes = APIRouter(tags=["accuracy"])

MOST_OUTCOMES = 20_000
MOST_REFITS = 10


@routes.get("/accuracy")
async def get_accuracy(
    caller: Signed, days: Annotated[int, Query(ge=1, le=3_650)] = 90
) -> Accuracy:
    """Over the last `days`, or the last 20,000 outcomes if that is less."""
    settings = (await settings_of(caller.resources, caller.user)).settings
    latest = await caller.resources.postgres.fetch(
        """
        SELECT time, topic_key, title, category, confidence, tests_confidence, evidence
        FROM feedback.feedback_v1
        WHERE user_id = $1 AND time > $2 AND evidence <> 'none' ORDER BY time DESC LIMIT $3
        """,
        *(caller.user, clock.now() - timedelta(days=days), MOST_OUTCOMES),
    )
    rows = [dict(row) for row in reversed(latest)]
    return Accuracy(
        days=days,
        overall=accuracy.tally(rows),
        buckets=tuple(accuracy.buckets(rows)),
        categories=tuple(accuracy.by_category(rows)),
        topics=tuple(accuracy.by_topic(rows)),
        trend=tuple(accuracy.by_week(rows, settings)),
        learning=await _learning(caller, settings),
    )


async def _learning(caller: Caller, settings: Settings) -> Learning:
    postgres, enabled = caller.resources.postgres, settings.feedback.learning
    row = await postgres.fetchrow(
        "SELECT * FROM feedback.calibrations_v1 WHERE user_id = $1", caller.user
    )
    refits = await postgres.fetch(
        "SELECT * FROM feedback.refits_v1 WHERE user_id = $1 ORDER BY time DESC LIMIT $2",
        *(caller.user, MOST_REFITS),
    )
    calibration = Calibration.model_validate(row["in_use"] if row and enabled else {})
    weights = calibration.weights(settings.prediction.weights)
    total, interval = sum(weights.values()) or 1, settings.feedback.calibration_recalc_interval
    to_refit = max(interval - (row["since_refit"] if row else 0), 0)
    return Learning(
        enabled=enabled,
        calibration=calibration,
        weights={name: round(weight / total, 3) for name, weight in weights.items()},
        predictions_to_refit=to_refit if enabled and interval else None,
        is_challenged=bool(row and row["is_challenged"]),
        refits=tuple(Refit.model_validate(dict(refit)) for refit in refits),
    )
