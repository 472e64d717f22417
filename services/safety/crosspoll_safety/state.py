"""What the rails know about one person."""

from datetime import datetime

from pydantic import BaseModel, Field

from crosspoll_common.rules import State
from crosspoll_events.embeddings import Embedding
from crosspoll_events.predictions import Prediction
from crosspoll_events.settings import DEFAULT_SETTINGS, Settings
from crosspoll_safety.budgets import Ledger
from crosspoll_safety.limits import Counters


class Waiting(BaseModel):
    prediction: Prediction
    attempt: int = 1
    held_by: str | None = None
    explanation: str = ""
    slept: bool = False
    """It was held through quiet hours."""


class Opinion(BaseModel):
    topic_key: str
    rejected: bool
    time: datetime


class Rejection(BaseModel):
    topic_key: str
    text: str
    embedding: Embedding | None = None
    time: datetime


class Mute(BaseModel):
    title: str
    since: datetime


class SafetyState(State):
    settings: Settings = DEFAULT_SETTINGS
    counters: Counters = Field(default_factory=Counters, exclude=True)
    """Kept in Redis, not in the state's row."""
    in_flight: dict[str, datetime] = Field(default_factory=dict)
    """The deadlines of approved cards that are not yet known to have gone, by `send_key`."""
    waiting: dict[str, Waiting] = Field(default_factory=dict)
    review_at: datetime | None = None
    time_critical_at: tuple[datetime, ...] = ()
    mutes: dict[str, Mute] = Field(default_factory=dict)
    rejected_topics: dict[str, datetime] = Field(default_factory=dict)
    dismissed: dict[str, datetime | None] = Field(default_factory=dict)
    """Fingerprints, each with the time after which it cannot come up anyway."""
    opinions: list[Opinion] = Field(default_factory=list)
    """The latest, oldest first."""
    rejections: dict[str, Rejection] = Field(default_factory=dict)
    """Those that a model must not reword, by prediction."""
    setbacks: dict[str, datetime | None] = Field(default_factory=dict)
    """When each topic was last dismissed or ignored, unless it has been wanted since."""
    ledger: Ledger = Field(default_factory=Ledger)
