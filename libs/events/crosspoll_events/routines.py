"""What has been learned of a person's habits, and what they say about it."""

from typing import Literal

from pydantic import AwareDatetime

from crosspoll_events.activities import ActivityKind
from crosspoll_events.envelope import Event, Retention
from crosspoll_events.model import Model

PatternType = Literal["temporal", "sequential", "contextual", "reactive"]


class PatternTrigger(Model):
    days: tuple[str, ...] = ()
    """Such as "monday". None means every day."""
    at: str = ""
    """The usual HH:MM of a temporal pattern."""
    after: str = ""
    """The action that a sequential pattern follows, or the cue of a reactive one."""
    repeats: int = 1
    """How many times running `after` happens first."""
    place: str = ""
    """Where a contextual pattern applies."""


class Pattern(Model):
    id: str
    """Stays the same while the habit drifts, and when it is learned anew from the same history."""
    type: PatternType
    trigger: PatternTrigger
    action: str
    kind: ActivityKind = "action"
    description: str
    """Such as "weekdays about 08:30: check email, 17 of the last 20"."""
    confidence: float
    """The probability that the action follows the next trigger within an hour."""
    occurrences: int
    last_seen: AwareDatetime
    decay_rate: float
    """The share of its weight that an observation loses in a day."""


class Expectation(Model):
    """One occasion of a pattern, now or later today, on which its action is still to come."""

    pattern: Pattern
    key: str
    """Names the occasion: the same each time it is worked out."""
    probability: float
    """That the action starts within an hour of `not_before`."""
    not_before: AwareDatetime
    usual_at: AwareDatetime
    expires_at: AwareDatetime


class RoutinesRelearned(Event):
    """The routine model was trained afresh, because history arrived out of order."""

    retention = Retention.PATTERNS

    request_id: str
    model: str
    """Its JSON, whose shape is the predictor's own business."""


class RoutinePaused(Event):
    """It is still learned, but gives no card until it is resumed."""

    retention = Retention.FOREVER

    pattern_id: str


class RoutineResumed(Event):
    """The person undid a pause."""

    retention = Retention.FOREVER

    pattern_id: str


class RoutineForgotten(Event):
    """What was seen of it so far no longer counts."""

    retention = Retention.FOREVER

    pattern_id: str
