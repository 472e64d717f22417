"""What the predictor knows about one person."""

from datetime import datetime

from pydantic import BaseModel, Field

from crosspoll_common.rules import State
from crosspoll_events.calibration import Calibration
from crosspoll_events.frames import ContextFrame
from crosspoll_events.settings import DEFAULT_SETTINGS, Settings
from crosspoll_predictor.habits import Habits
from crosspoll_predictor.learning.interest import Interest
from crosspoll_predictor.learning.timing import Timing
from crosspoll_predictor.notebook import Notebook
from crosspoll_predictor.twin.refined import Refined
from crosspoll_predictor.twin.state import Twin
from crosspoll_predictor.twin.taste import Taste


class Said(BaseModel):
    prediction_id: str
    rule: str
    wording: str
    """A digest, to notice a change."""
    expires_at: datetime


class Topic(BaseModel):
    last_raised: datetime
    interest: Interest | None = None
    timing: Timing = Field(default_factory=Timing)


class PredictorState(State):
    settings: Settings = DEFAULT_SETTINGS
    frame: ContextFrame | None = None
    previous_frame: ContextFrame | None = None
    """Tells what was meant to be said while the host was down."""
    said: dict[str, Said] = Field(default_factory=dict)
    """By occurrence key."""
    proposals: dict[str, datetime] = Field(default_factory=dict)
    """When each recent proposal was taken up, by occurrence key."""
    topics: dict[str, Topic] = Field(default_factory=dict)
    """Least recently raised first."""
    calibration: Calibration = Calibration()
    habits: Habits = Field(default_factory=Habits)
    twin: Twin = Field(default_factory=Twin)
    taste: Taste = Field(default_factory=Taste)
    refined: Refined = Field(default_factory=Refined)
    notebook: Notebook = Field(default_factory=Notebook)
    next_at: datetime | None = None
    time_critical_at: tuple[datetime, ...] = ()

    def slot_of(self, topic_key: str) -> int:
        topic = self.topics.get(topic_key)
        return topic.timing.slot if topic and self.settings.feedback.learning else 0
