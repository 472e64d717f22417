"""What a card does when it is accepted, or may do unasked."""

from typing import Any, Literal

from pydantic import AwareDatetime, Field

from crosspoll_events.autonomy import ActionJudged, Level
from crosspoll_events.cards import BLAMELESS, CardClosed
from crosspoll_events.envelope import Event, Retention
from crosspoll_events.model import Model
from crosspoll_events.predictions import Action

EXECUTORS_SUBJECT = "crosspoll.lookups.executors"
RESULT, UNASKED = "result", "unasked"
"""The rules of the cards that report a run. Their keys end with the card and the command."""

ActionOutcome = Literal["done", "failed", "unknown"]


class ActionRequested(Event):
    """A card's action is to run, once."""

    retention = Retention.PREDICTIONS

    card_id: str
    title: str
    command: str
    arguments: dict[str, Any] = Field(default_factory=dict)
    unasked: bool = False
    silent: bool = False
    """If it works, no card says so."""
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


class ActionWeighed(Event):
    """Whether a card's command ran unasked, or was put to the person, and why."""

    retention = Retention.PATTERNS

    card_id: str
    command: str
    level: Level
    reason: str


def judgement_in(closed: CardClosed) -> ActionJudged | None:
    """What an answer says of a command's being run, if anything."""
    if len(closed.predictions) != 1:
        return None
    [card] = closed.predictions
    faulted = closed.outcome == "rejected" and closed.reason not in BLAMELESS
    if card.rule in (RESULT, UNASKED):
        undone = closed.outcome == "accepted" and card.action.call()
        # Its only other button is Undo, so to dismiss it with no reason is only to close it.
        if undone or (card.rule == UNASKED and closed.outcome == "rejected" and closed.reason):
            card_id, command = (k.partition(":")[2] for k in (card.occurrence_key, card.topic_key))
            return ActionJudged(card_id=card_id, command=command, approving=False)
    elif card.action.type == "execute" and (faulted or closed.outcome == "accepted"):
        command, _ = card.action.call() or ("", {})
        return ActionJudged(card_id=closed.card_id, command=command, approving=not faulted)
    return None


class ExecutorsWanted(Model):
    pass


class ExecutorSummary(Model):
    command: str
    summary: str
    arguments: dict[str, Any]
    """Their JSON schema."""


class Executors(Model):
    executors: tuple[ExecutorSummary, ...]
