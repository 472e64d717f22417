from datetime import datetime

from crosspoll_events.envelope import derived_id
from crosspoll_events.predictions import Prediction


def requested_card(
    rule: str, about: str, due: datetime, expires_at: datetime, /, **details: object
) -> Prediction:
    """A card that the person is waiting for. `about` is the id of what it reports on."""
    usual = {
        "title": "",
        "prediction": "",
        "based_on": ("your request",),
        "urgency": "soon",
        "category": "info",
    }
    fixed = {
        "id": derived_id("prediction", rule, about),
        "timestamp": due,
        "expires_at": expires_at,
        "confidence": 1,
        "rule": rule,
        "occurrence_key": f"{rule}:{about}",
        "topic_key": f"{rule}:{about}",
        "certain": True,
        "requested": True,
    }
    return Prediction.model_validate(usual | details | fixed)
