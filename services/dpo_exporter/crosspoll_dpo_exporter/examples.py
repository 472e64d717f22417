"""An answered card, as something to learn from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from crosspoll_events.cards import BLAMELESS
from crosspoll_events.feedback import FeedbackRecorded
from crosspoll_events.predictions import DEMO_MARK, LAST_NOTE, MEETING_NOTE, Prediction
from crosspoll_events.refinement import CardPrompt, predates_a_restriction

_NOTICE = "twin:notice:"


class Part(NamedTuple):
    """One prediction of an answered card. A merged card has several."""

    number: int
    time: datetime
    feedback: FeedbackRecorded
    prompt: CardPrompt

    @property
    def is_invented(self) -> bool:
        """It is about the demo day, or was said in view of it."""
        card = self.feedback.prediction
        return any(DEMO_MARK in text for text in (card.title, card.prediction, self.prompt.context))


@dataclass(frozen=True, eq=False)
class Example:
    number: int
    time: datetime
    card_id: str
    lead: Prediction
    prompt: CardPrompt
    shown: str
    wanted: bool
    edit: str | None
    shareable_context: str | None
    """None if the card may draw on a local-only source."""

    @property
    def words(self) -> str:
        """Those that `wanted` is about."""
        return self.edit or self.shown


def judges_words(feedback: FeedbackRecorded) -> bool:
    """Whether it says that a card was, or was not, worth saying.

    Our own notices, timers and reports are no prediction, and the twin must not learn to fake them.
    Nor may it learn a person's notes.
    """
    card = feedback.prediction
    return (
        feedback.outcome in ("accepted", "modified", "wanted", "rejected")
        and feedback.evidence in ("wanted", "unwanted")
        and feedback.rejection_reason not in BLAMELESS
        and card.rule not in (LAST_NOTE, MEETING_NOTE)
        and not (card.requested or card.occurrence_key.startswith(_NOTICE))
    )


def examples_of(parts: Iterable[Part], local_only: Mapping[str, datetime]) -> list[Example]:
    """The parts come in order."""
    cards = (list(card) for _, card in groupby(parts, lambda part: part.number))
    return [example_of(card, local_only) for card in cards if not any(p.is_invented for p in card)]


def example_of(parts: Sequence[Part], local_only: Mapping[str, datetime]) -> Example:
    """The person answered, or rewrote, the card as a whole."""
    number, time, feedback, prompt = parts[0]
    shown = "\n".join(part.feedback.prediction.prediction for part in parts)
    rewritten = feedback.modification and feedback.modification.split() != shown.split()
    shareable = all(_may_share(part, local_only) for part in parts)
    return Example(
        number=number,
        time=time,
        card_id=feedback.card_id,
        lead=feedback.prediction,
        prompt=prompt,
        shown=shown,
        wanted=feedback.evidence == "wanted",
        edit=feedback.modification if rewritten else None,
        shareable_context=(prompt.shareable_context or prompt.context) if shareable else None,
    )


def _may_share(part: Part, local_only: Mapping[str, datetime]) -> bool:
    prompt = part.prompt
    # By the time of the answer, since a card can be revised up to then.
    if predates_a_restriction(part.time, prompt.local_only, local_only):
        return False
    if prompt.shareable_context != "":
        return True
    # A local model is told local-only tastes too, which sharing a source again does not release.
    is_twins = bool(part.feedback.prediction.metadata.inference_id)
    return not is_twins and local_only.keys().isdisjoint(prompt.local_only)
