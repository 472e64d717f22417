"""A row of the router's view, as the API shows it."""

from collections.abc import Mapping
from typing import Any

from crosspoll_client.models import Card, CardCost, Status
from crosspoll_events.predictions import Prediction

_STATUS_AT_STAGE: dict[str, Status] = {
    "held": "pending",
    "snoozed": "pending",
    "accepted": "accepted",
    "modified": "accepted",
    "rejected": "rejected",
    "auto_executed": "auto_executed",
    "expired": "expired",
    "suppressed": "expired",
    "withdrawn": "expired",
}
_NO_REASON = {"reason": None, "explanation": None}
# A verdict on a redelivery can be logged after the card has ended, and is then beside the point.
_REASON_AT_STAGE: dict[str, Mapping[str, str | None]] = {
    "accepted": _NO_REASON,
    "modified": _NO_REASON,
    "rejected": _NO_REASON,
    "withdrawn": {"reason": "withdrawn", "explanation": "it is no longer true"},
}


def present(row: Mapping[str, Any]) -> Card:
    prediction = Prediction.model_validate(row["prediction"])
    cost = prediction.cost
    otherwise: Status = "delivered" if row["delivered_at"] else "pending"
    return Card.model_validate(
        {
            **row,
            **_REASON_AT_STAGE.get(row["stage"], {}),
            **dict(prediction),
            "status": _STATUS_AT_STAGE.get(row["stage"], otherwise),
            "accept_label": prediction.accept_label,
            "runs": prediction.runs,
            "takes_note": prediction.takes_note,
            "case_id": prediction.case_id,
            "channels": row["channels"] or (),
            "cost": CardCost(
                input_tokens=cost.input_tokens,
                output_tokens=cost.output_tokens,
                estimated_cost_usd=cost.micro_usd / 1e6,
            ),
        }
    )
