"""Lets a topic that the person's answers have put under the gate earn its way back.

Without it, nothing could ever be learned about that topic again. The card keeps its low
confidence, so that the figures stay true.
"""

from datetime import datetime, timedelta

from crosspoll_events.feedback import FeedbackRecorded
from crosspoll_events.predictions import Prediction
from crosspoll_safety.state import SafetyState

REST_AT_EVEN_ODDS = timedelta(days=3)
LONGEST_REST = timedelta(days=14)
MOST_REMEMBERED = 300


def next_chance(state: SafetyState, prediction: Prediction) -> datetime | None:
    """None: now. It rests from its last setback, briefly if in doubt and long if clearly unwanted.

    A new topic goes by the setbacks of its kind's new topics, most of which never come up again.
    """
    if setback := state.setbacks.get(prediction.topic_key, state.setbacks.get(_new(prediction))):
        odds_against = 1 / max(prediction.confidence, 0.01) - 1
        return setback + min(REST_AT_EVEN_ODDS * odds_against**2, LONGEST_REST)
    return None


def note_answer(state: SafetyState, feedback: FeedbackRecorded, now: datetime) -> None:
    if feedback.evidence != "none" or feedback.was_ignored:
        prediction = feedback.prediction
        setback = now if feedback.evidence in ("unwanted", "ignored") else None
        note(state, prediction.topic_key, setback)
        if prediction.terms.historical_accuracy is None:
            note(state, _new(prediction), setback)


def note_suppression(state: SafetyState, prediction: Prediction) -> None:
    """If it comes up again, the topic is worth a try of its own."""
    if prediction.topic_key not in state.setbacks:
        note(state, prediction.topic_key, None)


def note(state: SafetyState, key: str, setback: datetime | None) -> None:
    state.setbacks.pop(key, None)
    state.setbacks[key] = setback
    if len(state.setbacks) > MOST_REMEMBERED:
        # A flood of passing topics must not wake those that are resting.
        others = [other for other in state.setbacks if other != key]
        del state.setbacks[min(others, key=lambda other: state.setbacks[other] is not None)]


def _new(prediction: Prediction) -> str:
    return f"new:{prediction.kind}"
