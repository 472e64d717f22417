"""Training a person's twin on their preference data, and putting it to use."""

from typing import ClassVar

from pydantic import AwareDatetime

from crosspoll_events.envelope import Event, Retention
from crosspoll_events.model import Model

ADAPTERS = "adapters"
"""The kind of document that a LoRA adapter is stored as: a ZIP of PEFT's files."""


def twin_id(adapter: str) -> str:
    """The id under which an adapter is served, from its hash."""
    return adapter[:12]


def twin_model(adapter: str) -> str:
    """Its name in a chain of models."""
    return f"twin:{twin_id(adapter)}"


class TrainingRequested(Event):
    """The person wants their twin trained. While it is being trained, that changes nothing."""

    retention = Retention.CONTEXT


class TrainingQueued(Event):
    """The twin is to be trained. This event's id is the run's."""

    retention = Retention.FEEDBACK

    scheduled: bool = False


class TrainingStarted(Event):
    """After a restart, a run starts again."""

    retention = Retention.FEEDBACK

    run_id: str


class TrainingCancelled(Event):
    """The person stopped it."""

    retention = Retention.FEEDBACK

    run_id: str


class TrainingFailed(Event):
    """It gave no adapter."""

    retention = Retention.FEEDBACK

    run_id: str
    problem: str


class HeldOutScore(Model):
    """How far each twin prefers a pair's chosen answer, in mean log-probability a token."""

    pair_id: str
    current: float
    candidate: float


class TwinTrained(Event):
    """A candidate, and how it and the current twin did on later pairs that neither had seen."""

    retention = Retention.FEEDBACK

    run_id: str
    adapter: str
    """Its hash."""
    base_model: str
    compared_with: str = ""
    """The current twin's adapter. With none, it was the base model alone."""
    pairs: int
    """How many it was trained on."""
    trained_through: int
    """The number of the latest answer among those."""
    held_out: tuple[HeldOutScore, ...]
    answers_tried: int
    answers_valid: int
    """Of those that it gave to held-out prompts, how many the predictor could have used."""


class TwinComparison(Model):
    held_out: int
    current_right: int
    """Pairs in which the current twin prefers what the person did."""
    candidate_right: int
    improved: int
    worsened: int
    p_value: float
    """The chance of improving on so many by luck."""


class TwinPromoted(Event):
    """The candidate won, and is the person's twin."""

    retention = Retention.FEEDBACK

    run_id: str
    adapter: str
    base_model: str
    trained_through: int
    comparison: TwinComparison


class TwinDeclined(Event):
    """The candidate did not win, so nothing changes."""

    retention = Retention.FEEDBACK

    run_id: str
    reason: str
    comparison: TwinComparison


class TwinRollbackRequested(Event):
    """The person wants this twin's promotion undone."""

    retention = Retention.CONTEXT

    adapter: str


class TwinRolledBack(Event):
    """It is no longer the person's twin, and is not asked again."""

    retention = Retention.FEEDBACK

    adapter: str
    restored: str = ""
    """The one before it, if there is one."""


class TwinServed(Event):
    """The person's twin can be asked at this address."""

    retention = Retention.FEEDBACK

    adapter: str
    url: str
    sealed_token: str


class TwinServerStopped(Event):
    """It can no longer be asked there."""

    retention = Retention.FEEDBACK

    url: str


class TrainedTwin(Model):
    adapter: str
    base_model: str
    promoted_at: AwareDatetime
    trained_through: int
    comparison: TwinComparison


class Serving(Model):
    """Which twin is asked. The predictor and the exporter both follow it, and must agree."""

    EVENTS: ClassVar[tuple[type[Event], ...]] = (
        TwinPromoted,
        TwinRolledBack,
        TwinServed,
        TwinServerStopped,
    )

    promoted: str = ""
    served: str = ""
    """After a promotion, this is the earlier twin until its server has loaded the new one."""
    url: str = ""

    def after(self, event: Event) -> "Serving":
        match event:
            case TwinPromoted():
                return Serving(promoted=event.adapter, served=self.served, url=self.url)
            case TwinRolledBack() if event.restored == self.served:
                return Serving(promoted=event.restored, served=self.served, url=self.url)
            case TwinRolledBack():
                return Serving(promoted=event.restored)
            case TwinServed() if event.adapter == self.promoted:
                return Serving(promoted=self.promoted, served=event.adapter, url=event.url)
            case TwinServerStopped() if event.url == self.url:
                return Serving(promoted=self.promoted)
        return self
