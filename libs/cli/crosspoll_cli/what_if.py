"""Reruns scoring and the rails over one person's recorded predictions, under other settings."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from crosspoll_cli.previewing import send_at_once
from crosspoll_common.rules import Rules
from crosspoll_common.simulation import Simulation
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.calibration import Calibration, RefitJudged
from crosspoll_events.cards import (
    CardAnswered,
    CardQuestioned,
    CardSeen,
    DeliveryPublished,
    Outcome,
    RejectionReason,
)
from crosspoll_events.envelope import Envelope, Event
from crosspoll_events.feedback import FeedbackRecorded
from crosspoll_events.model import Model
from crosspoll_events.predictions import (
    PlanChanged,
    Prediction,
    PredictionRevised,
    PredictionsMade,
    PredictionWithdrawn,
)
from crosspoll_events.settings import Settings
from crosspoll_events.settings_text import resolve
from crosspoll_events.verdicts import (
    CardApproved,
    PredictionHeld,
    PredictionSuppressed,
    TopicMuted,
    TopicUnmuted,
)
from crosspoll_feedback.rules import RULES as FEEDBACK
from crosspoll_predictor.scoring import scored
from crosspoll_router.rules import RULES as ROUTER
from crosspoll_safety.rules import RULES as SAFETY

_TOLD_AS_THEY_ARE = (PlanChanged, PredictionWithdrawn, TopicUnmuted)
_ABOUT_A_CARD = (CardAnswered, CardQuestioned, CardSeen)
_VERDICTS = (CardApproved, DeliveryPublished, PredictionHeld, PredictionSuppressed)
NEEDED = (
    *_TOLD_AS_THEY_ARE,
    *_ABOUT_A_CARD,
    *_VERDICTS,
    *(FeedbackRecorded, PredictionRevised, PredictionsMade, SettingsChanged, TopicMuted),
    RefitJudged,
)


class Difference(Model):
    user: str
    id: str
    timestamp: datetime
    prediction: str
    confidence: float
    confidence_if: float
    reason: str
    """The rail that held a gained card back, or that would hold a lost one back."""
    outcome: Outcome | None = None
    """How the person answered a lost card."""
    rejection_reason: RejectionReason | None = None


class Comparison(Model):
    predictions: int = 0
    delivered: int = 0
    gained: tuple[Difference, ...] = ()
    lost: tuple[Difference, ...] = ()

    def __add__(self, other: "Comparison") -> "Comparison":
        return Comparison(**{name: value + getattr(other, name) for name, value in self})


class Fates:
    """What became of each prediction in one run of events."""

    def __init__(self, events: Iterable[Envelope]) -> None:
        self.made: dict[str, Prediction] = {}
        self.delivered: set[str] = set()
        self.reasons: dict[str, str] = {}
        self.feedback: dict[str, FeedbackRecorded] = {}
        cards: dict[str, list[str]] = {}
        for event in events:
            match data := event.data:
                case PredictionsMade():
                    self.made |= {made.id: made for made in data.predictions}
                case CardApproved(attempt=1):
                    cards[data.card_id] = [each.id for each in data.predictions]
                case DeliveryPublished(interrupts=True):
                    self.delivered.update(cards.get(data.card_id, ()))
                case PredictionHeld() | PredictionSuppressed():
                    self.reasons[data.prediction.id] = data.reason
                case FeedbackRecorded():
                    self.feedback[data.prediction.id] = data


def compare(events: Sequence[Envelope], changes: Mapping[str, str], now: datetime) -> Comparison:
    """A rerun has no outages. So only what a rerun *without* the changes agrees on is counted."""
    real = Fates(events)
    if not real.made:
        return Comparison()
    control, variant = (_rerun(events, real, each, now) for each in ({}, changes))

    def difference(made: Prediction, held_in: Fates, otherwise: str) -> Difference:
        answer = real.feedback.get(made.id)
        return Difference(
            user=events[0].user,
            id=made.id,
            timestamp=made.timestamp,
            prediction=made.prediction,
            confidence=made.confidence,
            confidence_if=variant.made.get(made.id, made).confidence,
            reason=held_in.reasons.get(made.id, otherwise),
            outcome=answer.outcome if answer else None,
            rejection_reason=answer.rejection_reason if answer else None,
        )

    gained = variant.delivered - control.delivered - real.delivered
    lost = (real.delivered & control.delivered) - variant.delivered
    return Comparison(
        predictions=len(real.made),
        delivered=len(real.delivered & real.made.keys()),
        gained=tuple(difference(p, real, "missed") for p in real.made.values() if p.id in gained),
        lost=tuple(difference(p, variant, "rule_off") for p in real.made.values() if p.id in lost),
    )


def _rerun(
    events: Sequence[Envelope], real: Fates, changes: Mapping[str, str], now: datetime
) -> Fates:
    services: list[Rules[Any]] = [SAFETY, ROUTER, FEEDBACK]
    simulation = Simulation(services, {"router": send_at_once}, events[0].time, events[0].user)
    # The refits are those that really happened, like the score terms.
    changes = {**changes, "feedback.calibration_recalc_interval": "0"}
    settings, calibration = resolve(changes), Calibration()
    simulation.tell(SettingsChanged(settings=settings))
    reenacted: set[str] = set()
    for event in events:
        simulation.run_until(event.time)
        match data := event.data:
            case SettingsChanged():
                settings = resolve(changes, base=data.settings)
                simulation.tell(SettingsChanged(settings=settings))
            case PredictionsMade():
                made = (p for p in data.predictions if settings.rules.get(p.rule, True))
                rescored = tuple(_rescored(each, calibration, settings) for each in made)
                simulation.tell(PredictionsMade(predictions=rescored))
            case PredictionRevised():
                revised = _rescored(data.prediction, calibration, settings)
                simulation.tell(PredictionRevised(prediction=revised))
            case RefitJudged(adopted=True):
                calibration = data.calibration
            case FeedbackRecorded() if data.prediction.id in real.made:
                reenacted.add(event.id)  # It follows from the answer, if the card is still sent.
            case FeedbackRecorded() | TopicMuted() if not (
                event.cause and event.cause.id in reenacted
            ):
                SAFETY.evolve(simulation.users["safety"].state, event)  # Its card has expired.
            case _ if isinstance(data, _ABOUT_A_CARD):
                simulation.tell(*_readdressed(simulation, data))
            case _ if isinstance(data, _TOLD_AS_THEY_ARE):
                simulation.tell(data)
    simulation.run_until(now)
    return Fates(simulation.events(PredictionsMade, *_VERDICTS))


def _rescored(prediction: Prediction, calibration: Calibration, settings: Settings) -> Prediction:
    if not settings.feedback.learning:
        prediction = prediction.model_copy(update={"not_before": None})
    return scored(prediction, calibration, settings)


def _readdressed(
    simulation: Simulation, data: CardAnswered | CardQuestioned | CardSeen
) -> list[Event]:
    """In the rerun the prediction may be on another card, or on none."""
    card = simulation.users["router"].state.card_with(data.card_id)
    return [data.model_copy(update={"card_id": card.id})] if card else []
