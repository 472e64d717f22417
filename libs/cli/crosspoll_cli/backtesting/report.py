"""A backtest's scores, for programs and for people."""

from collections.abc import Iterator

from crosspoll_cli.backtesting.baselines import MARKOV, MOST_FREQUENT, RAW_RULES
from crosspoll_cli.backtesting.scores import BINS, MODEL, THRESHOLDS, Reliability, Scores, Tally
from crosspoll_cli.backtesting.walk import UNTESTED_DAYS, UNTESTED_ROWS
from crosspoll_cli.output import print_table, say

_GUESSERS = (MODEL, MARKOV, MOST_FREQUENT)
_FORECASTERS = (MODEL, RAW_RULES)


def as_json(scores: Scores) -> dict[str, object]:
    def guesses(name: str) -> dict[str, object]:
        guessed = scores.next[name]
        return {"top1": guessed.at_least().came_true, "calibrationError": guessed.calibration_error}

    def firings(name: str) -> list[dict[str, object]]:
        return [
            {"atLeast": threshold, **_tally(tally)}
            | {"precision": tally.came_true, "recall": scores.recall(tally)}
            for threshold, tally in _above(scores.hour[name])
        ]

    return {
        "people": scores.people,
        "rows": scores.rows,
        "next": {
            "count": scores.next[MODEL].at_least().count,
            **guesses(MODEL),
            "baselines": {name: guesses(name) for name in _GUESSERS[1:]},
            "reliability": _bins(scores.next[MODEL]),
        },
        "hour": {
            "starts": scores.starts,
            "firings": firings(MODEL),
            "baselines": {RAW_RULES: firings(RAW_RULES)},
            "reliability": _bins(scores.hour[MODEL]),
        },
        "cards": [{"atLeast": floor, **_tally(tally)} for floor, tally in _above(scores.cards)],
    }


def print_scores(scores: Scores) -> None:
    people = "1 person" if scores.people == 1 else f"{scores.people} people, each learned alone"
    say(f"{scores.rows:,} rows of {people}.")
    tested = scores.next[MODEL].at_least().count
    if not (tested or scores.starts):
        return say(
            f"That is too few to test. A person's first {UNTESTED_ROWS} rows and first "
            f"{UNTESTED_DAYS.days} days are only learned from."
        )
    say(f"\nThe next action, given its time ({tested:,} guesses)")
    print_table(
        ["", "right", "calibration error"],
        (_guess_row(name, scores.next[name]) for name in _GUESSERS),
    )
    say(f"\nStarts within the hour ({scores.starts:,} to foresee); came true is the precision")
    print_table(
        ["", "at", "said", "claimed", "came true (95%)", "recall"],
        (
            [name, f"≥ {threshold}", *tally_cells(tally), percent(scores.recall(tally))]
            for name in _FORECASTERS
            for threshold, tally in _above(scores.hour[name])
        ),
    )
    say("\nCards from routines, before safety's limits")
    print_table(
        ["at", "cards", "claimed", "came true (95%)"],
        ([f"≥ {threshold}", *tally_cells(tally)] for threshold, tally in _above(scores.cards)),
    )
    say("\nReliability")
    print_table(
        ["", "probability", "said", "claimed", "came true (95%)"],
        (
            [task, f"{n / BINS:.1f} to {(n + 1) / BINS:.1f}", *tally_cells(tally)]
            for task, reliability in (("next", scores.next[MODEL]), ("hour", scores.hour[MODEL]))
            for n, tally in enumerate(reliability.bins)
            if tally.count
        ),
    )


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def tally_cells(tally: Tally) -> list[str]:
    interval = " ({:.0%} to {:.0%})".format(*tally.interval) if tally.interval else ""
    return [f"{tally.count:,}", percent(tally.claimed), percent(tally.came_true) + interval]


def _guess_row(name: str, guessed: Reliability) -> list[str]:
    error = guessed.calibration_error
    return [name, percent(guessed.at_least().came_true), "-" if error is None else f"{error:.3f}"]


def _above(reliability: Reliability) -> Iterator[tuple[float, Tally]]:
    return ((threshold, reliability.at_least(threshold)) for threshold in THRESHOLDS)


def _bins(reliability: Reliability) -> list[dict[str, object]]:
    return [
        {"from": n / BINS, "to": (n + 1) / BINS, **_tally(tally)}
        for n, tally in enumerate(reliability.bins)
    ]


def _tally(tally: Tally) -> dict[str, object]:
    return {
        "count": tally.count,
        "claimed": tally.claimed,
        "cameTrue": tally.came_true,
        "interval": tally.interval,
    }
