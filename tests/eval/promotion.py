"""How often a prompt is promoted, beside the specification's rule without a significance test."""

from random import Random
from statistics import median

from crosspoll_analyst.evolution.promotion import FEWEST_TESTS, MOST_TESTS, verdict
from crosspoll_events.prompts import TrialScore

TRIALS = 1_000
# The chances of a win, a loss and a tie, and the bounds on the share that is promoted.
PROMPTS = {
    "equally good": ((0.5, 0.5, 0), (0, 0.05)),
    "equally good, 20% ties": ((0.4, 0.4, 0.2), (0, 0.05)),
    "wins 85%": ((0.85, 0.15, 0), (0.8, 1)),
    "wins 85%, ties 10%": ((0.85, 0.05, 0.1), (0.8, 1)),
    "wins 70%": ((0.7, 0.3, 0), (0, 1)),
}


def bare_verdict(tally):
    if tally.tests >= FEWEST_TESTS and tally.wins > 0.7 * tally.tests:
        return "won"
    return "open" if tally.tests < MOST_TESTS else "lost"


def trials(chances, rule=verdict):
    """The share that is promoted, and the median number of tests. It looks after every pair."""
    won, lengths = 0, []
    for seed in range(TRIALS):
        random, tally = Random(seed), TrialScore()
        while (outcome := rule(tally)) == "open":
            tally = tally.after(*random.choices(("win", "loss", "tie"), chances))
        won += outcome == "won"
        lengths.append(tally.tests)
    return won / TRIALS, median(lengths)


def run():
    print(f"Prompts promoted, of {TRIALS:,} seeded trials each")
    met = []
    for name, (chances, (least, most)) in PROMPTS.items():
        (share, tests), (bare, _) = trials(chances), trials(chances, bare_verdict)
        target = f" (target {least:.0%} to {most:.0%})" if most - least < 1 else ""
        print(f"  {name}: {share:.1%}{target}, in {tests:.0f} tests; the bare rule {bare:.1%}")
        met.append(least <= share <= most)
    return all(met)
