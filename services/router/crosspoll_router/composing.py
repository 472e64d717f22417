"""Makes one card of the predictions that share it."""

from collections.abc import Sequence

from crosspoll_events.predictions import Action, Prediction

LINES_SHOWN = 10


def compose(card_id: str, predictions: Sequence[Prediction]) -> Prediction:
    """The first prediction leads. The card lasts for as long as any of them is useful."""
    lead = predictions[0]
    if len(predictions) == 1:
        return lead if lead.id == card_id else lead.model_copy(update={"id": card_id})
    lines = [prediction.prediction for prediction in predictions[:LINES_SHOWN]]
    if unshown := len(predictions) - len(lines):
        lines.append(f"And {unshown} more.")
    # Parts that share a title are about one thing, and any of them may offer something to do.
    others = len({prediction.title for prediction in predictions}) - 1
    offers = [p.action for p in predictions if p.title == lead.title and p.action.type == "prepare"]
    payload = {key: value for offer in reversed(offers) for key, value in offer.payload.items()}
    patterns = dict.fromkeys(name for p in predictions for name in p.metadata.pattern_ids)
    return lead.model_copy(
        update={
            "id": card_id,
            "title": f"{lead.title}, and {others} more" if others else lead.title,
            "action": Action(type="prepare", payload=payload) if offers else lead.action,
            "metadata": lead.metadata.model_copy(update={"pattern_ids": tuple(patterns)}),
            "prediction": "\n".join(lines),
            "expires_at": max(prediction.expires_at for prediction in predictions),
            "based_on": tuple(dict.fromkeys(name for p in predictions for name in p.based_on)),
        }
    )
