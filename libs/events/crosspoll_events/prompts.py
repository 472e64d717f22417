"""The versions of the analyst's prompts, and their trials. No event holds any text of a case."""

from typing import Literal

from crosspoll_events.envelope import Event, Retention, derived_id
from crosspoll_events.model import Model

PromptName = Literal["research", "planner", "synthesizer"]
PromptStatus = Literal["draft", "testing", "won", "lost", "active", "retired", "rolled_back"]
"""`won`: it waits to be promoted. `retired`: another took its place, in use or on trial."""
PairOutcome = Literal["win", "loss", "tie"]

BUILT_IN = 1
"""The version whose guidance comes with the release, and may change with the next."""
LONGEST_GUIDANCE = 1_500

GUIDANCE: dict[PromptName, str] = {
    "research": (
        "You plan the searches for a research question. Split it into the few things that must "
        "be looked up, and write a short keyword query for each."
    ),
    "planner": (
        "You read the findings on a question, and say what the person could do next and what is "
        "still unknown. Be specific and brief."
    ),
    "synthesizer": (
        "You answer a question from the sources that were found for it. Give the direct answer "
        "first, then only what the person needs to rely on it. Keep each sentence to one fact, "
        "in words close to its source's, and name things rather than saying “it” or “they”."
    ),
}


class OfPrompt(Model):
    prompt_name: PromptName
    number: int
    """Of the version, among this person's versions of this prompt."""

    @property
    def label(self) -> str:
        """As a step's `prompt_version` gives it."""
        return f"{self.prompt_name}-{self.number}"


class PromptText(OfPrompt):
    guidance: str
    """The part that may change. Fixed terms always follow it."""

    @property
    def fingerprint(self) -> str:
        return derived_id(self.label, self.guidance)


def built_in(name: PromptName) -> PromptText:
    return PromptText(prompt_name=name, number=BUILT_IN, guidance=GUIDANCE[name])


class TrialScore(Model):
    """From the side of the version on trial."""

    wins: int = 0
    losses: int = 0
    ties: int = 0

    @property
    def tests(self) -> int:
        return self.wins + self.losses + self.ties

    def after(self, outcome: PairOutcome) -> "TrialScore":
        return TrialScore(
            wins=self.wins + (outcome == "win"),
            losses=self.losses + (outcome == "loss"),
            ties=self.ties + (outcome == "tie"),
        )


class PromptEdited(Event):
    """The person wrote a version."""

    retention = Retention.PREDICTIONS

    version_id: str
    prompt_name: PromptName
    guidance: str


class PromptTrialRequested(PromptText, Event):
    """The person wants it tested against the version in use."""

    retention = Retention.PREDICTIONS


class PromptPromotionRequested(PromptText, Event):
    """The person wants it used, whatever its record."""

    retention = Retention.PREDICTIONS


class PromptRollbackRequested(OfPrompt, Event):
    """The person wants this version out of use, and the one before it back."""

    retention = Retention.PREDICTIONS


class PromptTurn(Model):
    """The result of one job of a review."""

    turn_id: str
    prompt_name: PromptName


class PromptRewritten(PromptTurn, Event):
    """A model read the failures of the version in use."""

    retention = Retention.FEEDBACK

    case_ids: tuple[str, ...]
    """Those that it read, with their follow-ups and repeats. None may test this prompt."""
    guidance: str = ""
    objection: str = ""
    """Why there is no guidance."""


class PromptScore(Model):
    """What the checks made of one side's sentences, suggestions or queries."""

    kept: int = 0
    removed: int = 0
    readable: bool = True


class PromptPairTested(PromptTurn, Event):
    """One model ran both versions on one recorded case."""

    retention = Retention.FEEDBACK

    trial_id: str
    case_id: str
    model: str
    incumbent: PromptScore
    challenger: PromptScore
    outcome: PairOutcome


class PromptLeftAlone(PromptTurn, Event):
    """There was nothing to do, or it could not be done."""

    retention = Retention.PREDICTIONS

    note: str = ""
    problem: str = ""


class PromptReviewAdvanced(Event):
    """Where a run of the task `prompts` stands. With no prompt left, it is over."""

    retention = Retention.PREDICTIONS

    run_id: str
    left: tuple[PromptName, ...]
    changes: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


class PromptVersionAdded(PromptText, Event):
    """It is a draft, and its guidance never changes."""

    retention = Retention.FOREVER

    version_id: str
    author: Literal["model", "person"]


class PromptTrialStarted(PromptText, Event):
    """Its tally starts from nothing."""

    retention = Retention.FOREVER

    against: int
    """The version in use."""
    against_fingerprint: str


class PromptTrialScored(OfPrompt, Event):
    """Another pair was counted."""

    retention = Retention.FOREVER

    tally: TrialScore


class PromptPromoted(PromptText, Event):
    """It is the version in use."""

    retention = Retention.FOREVER

    reason: str


class PromptSetAside(OfPrompt, Event):
    """It is no longer on trial, or no longer in use."""

    retention = Retention.FOREVER

    status: Literal["won", "lost", "retired", "rolled_back"]
    reason: str
