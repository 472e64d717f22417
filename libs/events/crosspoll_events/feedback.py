"""What an outcome says about the person."""

from typing import Literal

from crosspoll_events.cards import Outcome, RejectionReason
from crosspoll_events.envelope import Event, Retention
from crosspoll_events.predictions import Prediction

Evidence = Literal["wanted", "unwanted", "ignored", "none"]
WEIGHT_OF: dict[Evidence, float] = {"wanted": 1, "unwanted": 1, "ignored": 0.5, "none": 0}
"""Someone who lets a card pass may only have been busy, so it is half a dismissal."""


class FeedbackRecorded(Event):
    """It carries the prediction, because feedback is kept longer than predictions are."""

    retention = Retention.FEEDBACK

    card_id: str
    prediction: Prediction
    outcome: Outcome
    rejection_reason: RejectionReason | None = None
    modification: str | None = None
    evidence: Evidence
    """What it says about the topic. Closing or ignoring a fact says nothing."""
    was_ignored: bool = False
    """It had been recorded as ignored, and this late answer takes the place of that."""
    response_time_ms: int | None = None
    """From delivery to the answer."""
    interaction_depth: int
    """One each for seeing it, asking why, putting it off, answering and editing."""
    parts_to_come: int = 0
    """A merged card has one of these for each of its predictions."""
