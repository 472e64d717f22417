"""A review takes each prompt in turn: a rewrite if it has no trial, then pairs until one ends."""

from collections.abc import Iterator
from datetime import datetime

from crosspoll_analyst.evolution import promotion, versions
from crosspoll_analyst.evolution.state import Evolution
from crosspoll_events.envelope import Envelope, Event
from crosspoll_events.learning import PASSED_OVER, TOO_LATE, LearningEnded, LearningStarted
from crosspoll_events.prompts import (
    BUILT_IN,
    PromptEdited,
    PromptLeftAlone,
    PromptName,
    PromptPairTested,
    PromptPromoted,
    PromptPromotionRequested,
    PromptReviewAdvanced,
    PromptRewritten,
    PromptRollbackRequested,
    PromptSetAside,
    PromptTrialRequested,
    PromptTrialScored,
    PromptTrialStarted,
    PromptVersionAdded,
)
from crosspoll_events.settings import Settings

CONSUMES: set[type[Event]] = {
    LearningStarted,
    PromptEdited,
    PromptLeftAlone,
    PromptPairTested,
    PromptPromotionRequested,
    PromptRewritten,
    PromptRollbackRequested,
    PromptTrialRequested,
}
EMITS: set[type[Event]] = {
    LearningEnded,
    PromptPromoted,
    PromptReviewAdvanced,
    PromptSetAside,
    PromptTrialScored,
    PromptTrialStarted,
    PromptVersionAdded,
}

ORDER: tuple[PromptName, ...] = ("synthesizer", "planner", "research")
"""The one that matters most is first at the day's budget."""
NO_MODEL = "Prompts are used only with a model. Choose one with the setting research.model."
NOTHING_NEW = "No prompt has failed anew, so no model was asked."


def decide(state: Evolution, settings: Settings, event: Envelope, now: datetime) -> Iterator[Event]:
    match data := event.data:
        case LearningStarted(task="prompts") if now - event.time > TOO_LATE:
            yield LearningEnded(run_id=data.run_id, task="prompts", note=PASSED_OVER)
        case LearningStarted(task="prompts"):
            yield from _begin(state, settings, data.run_id)
        case PromptLeftAlone() | PromptRewritten() | PromptPairTested():
            if state.review and data.turn_id == state.turn_id:
                yield from _take(state, settings, state.review.progress, event)
        case PromptEdited():
            yield versions.add(state, data.prompt_name, data.guidance, data.version_id, "person")
        case PromptTrialRequested():
            yield from versions.put_on_trial(state, data)
        case PromptPromotionRequested():
            yield from versions.promote(state, data, "You promoted it.")
        case PromptRollbackRequested() if data.number != BUILT_IN:
            yield from versions.roll_back(state, data)


def _begin(state: Evolution, settings: Settings, run_id: str) -> Iterator[Event]:
    if not settings.research_chain:
        yield from _advance(PromptReviewAdvanced(run_id=run_id, left=()), note=NO_MODEL)
        return
    for name, lineage in state.lineages.items():
        trial = lineage.trial
        # A release has changed the built-in text, so the pairs so far were against another.
        if trial and trial.started.against_fingerprint != state.current(name).fingerprint:
            yield versions.start_trial(state, trial.started)
    yield PromptReviewAdvanced(run_id=run_id, left=ORDER)


def _take(
    state: Evolution, settings: Settings, review: PromptReviewAdvanced, turn: Envelope
) -> Iterator[Event]:
    match result := turn.data:
        case PromptLeftAlone():
            yield from _advance(review, note=result.note, problem=result.problem)
        case PromptRewritten(guidance=""):
            note = f"A new {result.prompt_name} prompt was turned down: {result.objection}."
            yield from _advance(review, note=note)
        case PromptRewritten():
            added = versions.add(state, result.prompt_name, result.guidance, turn.id, "model")
            yield from (added, versions.start_trial(state, added))
            change = f"Version {added.number} of the {added.prompt_name} prompt was put on trial."
            yield review.model_copy(update={"changes": (*review.changes, change)})
        case PromptPairTested():
            yield from _count(state, settings, review, result)


def _count(
    state: Evolution, settings: Settings, review: PromptReviewAdvanced, pair: PromptPairTested
) -> Iterator[Event]:
    lineage = state.lineages[pair.prompt_name]
    assert lineage.trial
    text, tally = lineage.trial.started, lineage.trial.tally.after(pair.outcome)
    yield PromptTrialScored(prompt_name=text.prompt_name, number=text.number, tally=tally)
    if (verdict := promotion.verdict(tally)) == "open":
        yield review
        return
    record = f"won {tally.wins} of {tally.tests} tests against version {text.against}"
    may_promote = settings.learning.promote_prompts and text.number not in lineage.rolled_back
    if verdict == "lost":
        story = f"{record}, which is too few."
        yield versions.set_aside(text, "lost", f"It {story}")
    elif may_promote:
        story = f"{record}, and was promoted."
        yield from versions.promote(state, text, f"It {story}")
    else:
        command = f"crosspoll learning prompts promote {text.prompt_name} {text.number}"
        story = f"{record}, and waits for `{command}`."
        yield versions.set_aside(text, "won", f"It {story}")
    change = f"Version {text.number} of the {text.prompt_name} prompt {story}"
    yield from _advance(review.model_copy(update={"changes": (*review.changes, change)}))


def _advance(review: PromptReviewAdvanced, note: str = "", problem: str = "") -> Iterator[Event]:
    """To the next prompt. A problem would meet that one too, so it ends the review."""
    left, notes = () if problem else review.left[1:], tuple(filter(None, (*review.notes, note)))
    yield review.model_copy(update={"left": left, "notes": notes})
    if not left:
        yield LearningEnded(
            run_id=review.run_id,
            task="prompts",
            changes=review.changes,
            note=" ".join(notes) or ("" if review.changes or problem else NOTHING_NEW),
            problem=problem,
        )
