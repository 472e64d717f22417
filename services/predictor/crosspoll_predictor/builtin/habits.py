"""The rule that speaks for the learned routines."""

import re
from collections.abc import Iterator

from crosspoll_events.frames import ContextFrame
from crosspoll_events.predictions import Action
from crosspoll_events.routines import Pattern
from crosspoll_events.settings import Settings
from crosspoll_predictor.builtin.phrases import sentence
from crosspoll_predictor.candidates import ROUTINE, Candidate

WORTH_JUDGING = 0.5
_OBVIOUS_OR_NAMELESS = re.compile(r"arrive (at )?((the |my )?(home|work|office)|place \d+)", re.I)


def routine(frame: ContextFrame, _: Settings) -> Iterator[Candidate]:
    for expected in frame.routine.expected:
        pattern = expected.pattern
        if expected.probability >= WORTH_JUDGING and not _goes_without_saying(pattern):
            yield Candidate(
                key=expected.key,
                topic=f"pattern:{pattern.id}",
                not_before=expected.not_before,
                expires_at=expected.expires_at,
                title=f"Usually now: {pattern.action}",
                text=sentence(pattern.description),
                action=Action(type="suggest", payload={"suggestion": pattern.action}),
                reasoning=f"You usually do this now: {expected.probability:.0%} within the hour.",
                based_on=("routines",),
                category="suggestion",
                probability=expected.probability,
                pattern_ids=(pattern.id,),
                merge_key=ROUTINE,
            )


def _goes_without_saying(pattern: Pattern) -> bool:
    """Nobody needs telling that they go home, though other rules need to know when."""
    says_nothing = _OBVIOUS_OR_NAMELESS.fullmatch(pattern.action) is not None
    return pattern.kind == "departure" or (pattern.kind == "arrival" and says_nothing)
