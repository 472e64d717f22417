"""Makes one card of the predictions that share it."""

from collections.abc import Sequence

from crosspoll_events.predictions import Prediction

LINES_SHOWN = 10


def compose(card_id: str, predictions: Sequence[Prediction]) -> Prediction:
    """The first prediction leads. The card lasts for as long as any of them is useful."""
    lead = predictions[0]
    if len(predictions) == 1:
        return lead if lead.id == card_id else lead.model_copy(update={"id": card_id})
    lines = [prediction.prediction for prediction in predictions[:LINES_SHOWN]]
    if unshown := len(predictions) - len(lines):
        lines.append(f"And {unshown} more.")
    return lead.model_copy(
        update={
            "id": card_id,
            "title": f"{lead.title}, and {len(predictions) - 1} more",
            "prediction": "\n".join(lines),
            "expires_at": max(prediction.expires_at for prediction in predictions),
            "based_on": tuple(dict.fromkeys(name for p in predictions for name in p.based_on)),
        }
    )
