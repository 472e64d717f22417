"""How right the cards have been, and what was adjusted because of it."""

from datetime import date

from pydantic import AwareDatetime

from crosspoll_client.transport import Transport
from crosspoll_events.calibration import Calibration, RefitJudged
from crosspoll_events.model import Model

GOAL = 0.1
"""For the calibration error of each bucket."""
ENOUGH_OUTCOMES = 100


class CalibrationMetric(Model):
    """The rates and the error are absent while the bucket is empty."""

    bucket: str
    predicted_accept_rate: float | None
    actual_accept_rate: float | None
    sample_size: int
    calibration_error: float | None


class Tally(Model):
    wanted: int
    unwanted: int
    ignored: int
    accept_rate: float | None
    """An ignored card counts as half a dismissal, and an unseen one not at all."""


class CategoryAccuracy(Tally):
    category: str


class TopicAccuracy(Tally):
    topic_key: str
    title: str
    """Of its latest card."""


class WeekAccuracy(Tally):
    week: date
    """Its Monday."""


class Refit(Model):
    time: AwareDatetime
    judgement: RefitJudged


class Learning(Model):
    enabled: bool
    calibration: Calibration
    weights: dict[str, float]
    """Each term's share of the score, as it is now."""
    predictions_to_refit: int | None
    """Absent if refits are switched off."""
    is_challenged: bool
    """A refit is being tried on the outcomes that come now."""
    refits: tuple[Refit, ...]
    """The latest, newest first."""


class Accuracy(Model):
    days: int
    overall: Tally
    buckets: tuple[CalibrationMetric, ...]
    """Of suggestions alone, since a fact makes no claim to be wanted."""
    categories: tuple[CategoryAccuracy, ...]
    topics: tuple[TopicAccuracy, ...]
    """Those with the most outcomes, most first."""
    trend: tuple[WeekAccuracy, ...]
    learning: Learning


class CalibrationApi(Transport):
    def accuracy(self, *, days: int | None = None) -> Accuracy:
        return Accuracy.model_validate(self.call("GET", "/accuracy", params={"days": days}))
