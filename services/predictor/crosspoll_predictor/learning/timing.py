"""Moves a topic's cards after a `bad_timing`, which does not say which way."""

from datetime import timedelta

from pydantic import BaseModel, Field

SLOTS = (0, 1, -1, 2, -2)
"""Steps later than usual, in the order in which they are tried."""
STEPS_IN_A_WINDOW = 3
LONGEST_STEP_LATER = timedelta(hours=2)
LONGEST_STEP_EARLIER = timedelta(minutes=30)
BEST_MARK = 3
COMPLAINT = 2


class Timing(BaseModel):
    slot: int = 0
    marks: dict[int, int] = Field(default_factory=dict)
    """How each slot has fared, so that a stray complaint does not lose a good one."""

    def suited(self, slot: int) -> None:
        self.marks[slot] = min(self.marks.get(slot, 0) + 1, BEST_MARK)

    def did_not_suit(self, slot: int, *, foreseen: bool) -> None:
        """Only a card that is known of beforehand can come earlier."""
        self.marks[slot] = self.marks.get(slot, 0) - COMPLAINT
        others = (other for other in SLOTS if other != slot and (foreseen or other >= 0))
        self.slot = max(others, key=lambda other: self.marks.get(other, 0))


def shift(slot: int, window: timedelta) -> timedelta:
    """In whole minutes. The latest slot still leaves a third of the card's useful time."""
    longest = LONGEST_STEP_LATER if slot > 0 else LONGEST_STEP_EARLIER
    step = min(max(window, timedelta(0)) / STEPS_IN_A_WINDOW, longest)
    return slot * timedelta(minutes=step // timedelta(minutes=1))
