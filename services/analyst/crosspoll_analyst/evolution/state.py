"""Which version of each prompt is in use, which is on trial, and the review that is running."""

from collections.abc import Iterator
from datetime import datetime

from pydantic import BaseModel, Field

from crosspoll_common.rules import Job
from crosspoll_events.envelope import Envelope, Origin, derived_id
from crosspoll_events.model import Model
from crosspoll_events.prompts import (
    BUILT_IN,
    GUIDANCE,
    PromptName,
    PromptPromoted,
    PromptReviewAdvanced,
    PromptSetAside,
    PromptText,
    PromptTrialScored,
    PromptTrialStarted,
    PromptVersionAdded,
    TrialScore,
    built_in,
)
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.settings import Settings
from crosspoll_events.sources import SourceSharingChanged

ROLLBACKS_DEEP = 5


class Trial(BaseModel):
    id: str
    started: PromptTrialStarted
    tally: TrialScore = TrialScore()


class Lineage(BaseModel):
    """Of one prompt. The other versions are only in the projection."""

    latest: int = BUILT_IN
    promoted: list[PromptText] = Field(default_factory=list)
    """The last is in use. Beneath the first is the built-in one."""
    rolled_back: list[int] = Field(default_factory=list)
    trial: Trial | None = None


class Review(BaseModel):
    origin: Origin
    progress: PromptReviewAdvanced


class Evolution(BaseModel):
    lineages: dict[PromptName, Lineage] = Field(
        default_factory=lambda: {name: Lineage() for name in GUIDANCE}
    )
    review: Review | None = None
    unshared_at: datetime | None = None
    """When a source was last made local-only. Cases from before then do not mark it as such."""

    def current(self, name: PromptName) -> PromptText:
        promoted = self.lineages[name].promoted
        return promoted[-1] if promoted else built_in(name)

    @property
    def turn_id(self) -> str:
        """Of the job that is awaited. It changes with anything that would spoil its result."""
        if not self.review:
            return ""
        name = self.review.progress.left[0]
        trial = self.lineages[name].trial
        return derived_id(self.review.origin.id, self.current(name).label, trial and trial.id)


class EvolutionWork(Model):
    """A job: the next pair of a prompt's trial or, with no trial, a rewrite."""

    turn_id: str
    run_id: str
    chain: tuple[str, ...]
    current: PromptText
    trial: Trial | None
    unshared_at: datetime | None


class InUse(Model):
    texts: dict[PromptName, PromptText]


def in_use(state: Evolution, settings: Settings) -> InUse:
    text_of = state.current if settings.learning.steer else built_in
    return InUse(texts={name: text_of(name) for name in GUIDANCE})


def evolve(state: Evolution, event: Envelope) -> None:
    match data := event.data:
        case SourceSharingChanged(local_only=True):
            state.unshared_at = event.time
        case PromptReviewAdvanced():
            state.review = Review(origin=event.origin, progress=data) if data.left else None
        case PromptVersionAdded():
            state.lineages[data.prompt_name].latest = data.number
        case PromptTrialStarted():
            state.lineages[data.prompt_name].trial = Trial(id=event.id, started=data)
        case PromptTrialScored() if trial := state.lineages[data.prompt_name].trial:
            trial.tally = data.tally
        case PromptPromoted():
            _promote(state.lineages[data.prompt_name], PromptText(**dict(data)))
        case PromptSetAside():
            _set_aside(state.lineages[data.prompt_name], data)


def jobs(state: Evolution, settings: Settings) -> Iterator[Job]:
    if review := state.review:
        name = review.progress.left[0]
        trial = state.lineages[name].trial
        work = EvolutionWork(
            turn_id=state.turn_id,
            run_id=review.progress.run_id,
            chain=settings.research_chain,
            current=state.current(name),
            trial=trial.model_copy() if trial else None,
            unshared_at=state.unshared_at,
        )
        yield Job(f"prompts/{work.turn_id}", review.origin, work)


def forget(state: Evolution, expired: HistoryExpired) -> None:
    """A version holds nothing of a case, so it is kept like a setting."""


def _promote(lineage: Lineage, text: PromptText) -> None:
    earlier = [each for each in lineage.promoted if each.number != text.number]
    lineage.promoted = [] if text.number == BUILT_IN else [*earlier, text][-ROLLBACKS_DEEP:]
    lineage.trial = None


def _set_aside(lineage: Lineage, aside: PromptSetAside) -> None:
    if lineage.trial and lineage.trial.started.number == aside.number:
        lineage.trial = None
    if aside.status == "rolled_back":
        lineage.promoted = [each for each in lineage.promoted if each.number != aside.number]
        lineage.rolled_back = sorted({*lineage.rolled_back, aside.number})
