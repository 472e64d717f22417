"""When a trial is over. It is looked at after every pair, so the test is a sequential one."""

from typing import Literal

from crosspoll_events.prompts import TrialScore

FEWEST_TESTS, MOST_TESTS = 11, 30
WIN_PERCENT = 70
SIGNIFICANCE = 0.05
BETTER = 0.8
"""How often a better prompt is supposed to win, of the pairs that are not tied."""


def verdict(tally: TrialScore) -> Literal["won", "lost", "open"]:
    if _passes(tally):
        return "won"
    at_best = tally.model_copy(update={"wins": tally.wins + max(MOST_TESTS - tally.tests, 0)})
    return "open" if _passes(at_best) else "lost"


def _passes(tally: TrialScore) -> bool:
    wins_enough = tally.tests >= FEWEST_TESTS and 100 * tally.wins > WIN_PERCENT * tally.tests
    return wins_enough and _likelihood_ratio(tally) >= 1 / SIGNIFICANCE


def _likelihood_ratio(tally: TrialScore) -> float:
    """Of a better prompt to an equal one. A tie leaves it as it is.

    For a prompt that is no better, it is a supermartingale that starts at 1. So by Ville's
    inequality, the chance that it ever reaches 1/x is at most x, however often it is looked at.
    """
    return (2 * BETTER) ** tally.wins * (2 * (1 - BETTER)) ** tally.losses
