"""What a card does when it is accepted, or may do unasked."""

from typing import Any, Literal

from pydantic import AwareDatetime, Field

from crosspoll_events.envelope import Event, Retention
from crosspoll_events.model import Model
from crosspoll_events.predictions import Action

EXECUTORS_SUBJECT = "crosspoll.lookups.executors"

ActionOutcome = Literal["done", "failed", "unknown"]


class ActionRequested(Event):
    """A card's action is to run, once."""

    retention = Retention.PREDICTIONS

    card_id: str
    title: str
    command: str
    arguments: dict[str, Any] = Field(default_factory=dict)
    unasked: bool = False
    report_to: str = ""
    """The paired channel that the card last went to, where the answer is likely to be from."""
    run_by: AwareDatetime
    """Any later, and it is not what the person agreed to."""


class ActionStarted(Event):
    """It is unsafe to repeat, so it never starts again, whatever becomes of this start."""

    retention = Retention.PREDICTIONS

    card_id: str


class Alarm(Model):
    """A card that is to come at a set time."""

    at: AwareDatetime
    useful_until: AwareDatetime
    title: str
    text: str


class RunResult(Model):
    card_id: str
    outcome: ActionOutcome
    """`unknown`: it was started, and then nothing was heard of it."""
    report: str
    undo: Action | None = None
    alarm: Alarm | None = None
    cancels_alarm: str = ""
    """The id of the card that set it."""


class ActionEnded(Event, RunResult):
    """What a worker says became of an action."""

    retention = Retention.PREDICTIONS


class ActionConcluded(Event, RunResult):
    """The first such word, which stands."""

    retention = Retention.PREDICTIONS


class ActionApproved(Event):
    """The person said whether a command may run unasked. It must be on their allow-list too."""

    retention = Retention.FOREVER

    command: str
    approved: bool


class ExecutorsWanted(Model):
    pass


class ExecutorSummary(Model):
    command: str
    summary: str
    arguments: dict[str, Any]
    """Their JSON schema."""


class Executors(Model):
    executors: tuple[ExecutorSummary, ...]
