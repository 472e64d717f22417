"""When a person's calibration is refitted, and whether the result is adopted."""

from collections.abc import Iterator, Sequence
from copy import copy

from pydantic import BaseModel

from crosspoll_common.rules import Job
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.calibration import (
    Calibration,
    CalibrationRefitted,
    RefitJudged,
    RefitRequested,
)
from crosspoll_events.envelope import Envelope, Event, Origin
from crosspoll_events.feedback import WEIGHT_OF, FeedbackRecorded
from crosspoll_events.predictions import PredictionsMade
from crosspoll_events.settings import FeedbackSettings, ScoreWeights
from crosspoll_feedback.refitting import Outcome, Refit

JUDGED_ON = 20
WORTH_A_REFIT = 10
"""New outcomes."""


def tests_confidence(feedback: FeedbackRecorded) -> bool:
    """Of a card that was held back, only the wanted ones are ever answered: they would mislead."""
    was_sent, was_scored = feedback.outcome != "wanted", feedback.prediction.score is not None
    return was_sent and was_scored and feedback.evidence != "none"


class Challenge(BaseModel):
    refit: CalibrationRefitted
    outcomes: int = 0
    weight: float = 0
    loss: float = 0
    loss_in_use: float = 0


class Calibrator(BaseModel):
    settings: FeedbackSettings = FeedbackSettings()
    weights: ScoreWeights = ScoreWeights()
    in_use: Calibration = Calibration()
    predictions: int = 0
    outcomes: int = 0
    """Both since the last refit."""
    refitting: Origin | None = None
    challenge: Challenge | None = None

    def evolve(self, event: Envelope) -> None:
        match data := event.data:
            case SettingsChanged(settings=settings):
                self.settings, self.weights = settings.feedback, settings.prediction.weights
            case FeedbackRecorded():
                self._hear(data)
            case PredictionsMade():
                self.predictions += len(data.predictions)
            case RefitRequested():
                self.predictions, self.outcomes, self.refitting = 0, 0, event.origin
            case CalibrationRefitted() if self.refitting and self.refitting.id == data.request_id:
                self.refitting, self.challenge = None, Challenge(refit=data)
            case RefitJudged():
                self.challenge = None
                self.in_use = data.calibration if data.adopted else self.in_use

    def decide(self, new: Sequence[FeedbackRecorded]) -> Iterator[Event]:
        """`new` is being decided too, so the state does not hold it yet."""
        after = self.model_copy(update={"challenge": copy(self.challenge)})
        for feedback in new:
            after._hear(feedback)
        return after._due()

    def jobs(self) -> Iterator[Job]:
        if origin := self.refitting:
            refit = Refit(request_id=origin.id, weights=self.weights)
            yield Job(f"refit/{origin.id}", origin, refit)

    def _due(self) -> Iterator[Event]:
        interval = self.settings.calibration_recalc_interval
        is_due = 0 < interval <= self.predictions and self.outcomes >= min(WORTH_A_REFIT, interval)
        if challenge := self.challenge:
            if challenge.outcomes >= min(JUDGED_ON, interval or JUDGED_ON):
                yield RefitJudged(
                    request_id=challenge.refit.request_id,
                    calibration=challenge.refit.calibration,
                    fitted_on=challenge.refit.fitted_on,
                    judged_on=challenge.outcomes,
                    loss=round(challenge.loss / challenge.weight, 4),
                    loss_in_use=round(challenge.loss_in_use / challenge.weight, 4),
                    adopted=challenge.loss < challenge.loss_in_use,
                )
        elif self.settings.learning and is_due and not self.refitting:
            yield RefitRequested(weights=self.weights)

    def _hear(self, feedback: FeedbackRecorded) -> None:
        if feedback.was_ignored or not tests_confidence(feedback):
            return
        self.outcomes += 1
        if challenge := self.challenge:
            made, evidence = feedback.prediction, feedback.evidence
            outcome = Outcome(terms=made.terms, kind=made.kind, evidence=evidence)
            challenge.outcomes += 1
            challenge.weight += WEIGHT_OF[evidence]
            challenge.loss += outcome.loss(challenge.refit.calibration, self.weights)
            challenge.loss_in_use += outcome.loss(self.in_use, self.weights)
