"""Which pairs a candidate twin is tested on, and whether it won."""

from collections.abc import Sequence
from math import comb

from pydantic import ValidationError

from crosspoll_common.errors import Problem
from crosspoll_dpo_exporter.pairing import Pair
from crosspoll_events.guesses import Guesses, validated
from crosspoll_events.training import HeldOutScore, TwinComparison, TwinTrained
from crosspoll_events.twin import InferenceRequested

FEWEST_TO_TRAIN_ON = 12
MOST_TO_TRAIN_ON = 200
FEWEST_HELD_OUT = 8
MOST_HELD_OUT = 60
SHARE_HELD_OUT = 0.2
SIGNIFICANCE = 0.05
# In log-probability a token. Less than this is rounding, not a change of mind.
NOTICEABLE = 0.001


def split(pairs: Sequence[Pair], seen_through: int) -> tuple[list[Pair], list[Pair]]:
    """The earlier pairs to train on, and the later to hold out.

    A held-out pair shares no card with any other pair, or its result would count twice or be
    known beforehand; and it has no answer up to `seen_through`, which the current twin has seen.
    Its two answers were given to one prompt: a pair across contexts is too weak to promote on.
    """
    wanted = min(max(round(len(pairs) * SHARE_HELD_OUT), FEWEST_HELD_OUT), MOST_HELD_OUT)
    held_out: list[Pair] = []
    cards: set[str] = set()
    for pair in reversed(pairs):
        is_unseen = min(pair.chosen.number, pair.rejected.number) > seen_through
        is_fit = is_unseen and pair.kind != "similar_context"
        if len(held_out) < wanted and is_fit and cards.isdisjoint(pair.cards):
            held_out.insert(0, pair)
            cards |= pair.cards
    first = held_out[0].later.number if held_out else float("inf")
    training = [p for p in pairs if p.later.number < first and cards.isdisjoint(p.cards)]
    if len(held_out) < FEWEST_HELD_OUT or len(training) < FEWEST_TO_TRAIN_ON:
        raise Problem(
            f"There are too few pairs: {len(training)} to train on, of the {FEWEST_TO_TRAIN_ON} "
            f"needed, and {len(held_out)} later ones to test on, of {FEWEST_HELD_OUT}. "
            "A test pair shares no card with another, so it takes edits, or an accept and a "
            "dismissal of cards that were made together."
        )
    return training[-MOST_TO_TRAIN_ON:], held_out


def is_usable(answer: str, most: int) -> bool:
    """The predictor would discard none of it, and it does not just echo its instructions' terms.

    A model that has learned too little fills the form with words such as "notify".
    """
    request = InferenceRequested(
        frame_id="", changes=(), chain=(), prompt_version="", instructions="", context="", most=most
    )
    try:
        valid, faults = validated(Guesses.model_validate_json(answer), request)
    except ValidationError:
        return False
    is_echo = any(len(each.text.split()) == 1 and each.text.isascii() for each in valid)
    return bool(valid) and not (faults or is_echo)


def compare(scores: Sequence[HeldOutScore]) -> TwinComparison:
    """With a one-sided sign test."""
    improved = sum(score.candidate - score.current > NOTICEABLE for score in scores)
    worsened = sum(score.current - score.candidate > NOTICEABLE for score in scores)
    changed = improved + worsened
    return TwinComparison(
        held_out=len(scores),
        current_right=sum(score.current > 0 for score in scores),
        candidate_right=sum(score.candidate > 0 for score in scores),
        improved=improved,
        worsened=worsened,
        p_value=sum(comb(changed, wins) for wins in range(improved, changed + 1)) / 2**changed,
    )


def objection(trained: TwinTrained, comparison: TwinComparison, current: str) -> str | None:
    """Why it must not be promoted, if there is a reason."""
    if trained.compared_with != current:
        return "The twin that it was compared with is no longer the current one."
    if not 0 < trained.answers_tried == trained.answers_valid:
        return f"Only {trained.answers_valid} of its {trained.answers_tried} answers were usable."
    if comparison.candidate_right <= comparison.current_right:
        return "It agrees with you no more often than the current twin does."
    if comparison.p_value > SIGNIFICANCE:
        return "Its lead could be luck."
    return None
