from collections import Counter

import pytest

from crosspoll_analyst.evolution.promotion import MOST_TESTS, verdict
from crosspoll_events.prompts import TrialScore
from tests.eval.promotion import bare_verdict, trials


def exact_chance_of_promotion(win, tie):
    running, promoted = {TrialScore(): 1.0}, 0
    while running:
        following = Counter()
        for tally, chance in running.items():
            assert tally.tests < MOST_TESTS
            for outcome, odds in (("win", win), ("loss", 1 - win - tie), ("tie", tie)):
                following[tally.after(outcome)] += chance * odds
        promoted += sum(chance for tally, chance in following.items() if verdict(tally) == "won")
        running = {tally: chance for tally, chance in following.items() if verdict(tally) == "open"}
    return promoted


def test_of_1000_trials_an_equal_prompt_seldom_wins_and_a_better_one_mostly_does():
    assert trials((0.5, 0.5, 0))[0] <= 0.05 < trials((0.5, 0.5, 0), bare_verdict)[0]
    assert trials((0.85, 0.15, 0))[0] >= 0.8


@pytest.mark.parametrize("tie", [0, 0.05, 0.15, 0.5])
def test_the_bounds_hold_over_every_possible_trial_with_any_share_of_ties(tie):
    assert exact_chance_of_promotion((1 - tie) / 2, tie) <= 0.05
    assert exact_chance_of_promotion(0.85, min(tie, 0.15)) >= 0.8


@pytest.mark.parametrize(
    ("wins", "losses", "ties", "expected"),
    [
        (10, 0, 0, "open"),
        (10, 1, 0, "won"),
        (9, 2, 0, "open"),
        (8, 0, 3, "won"),
        (14, 0, 6, "open"),
        (0, 0, 9, "lost"),
    ],
)
def test_a_win_takes_over_70_percent_of_over_10_tests_and_significance(
    wins, losses, ties, expected
):
    assert verdict(TrialScore(wins=wins, losses=losses, ties=ties)) == expected
