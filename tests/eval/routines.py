"""The routine model on three public logs, beside its targets."""

from collections.abc import Iterator, Sequence
from datetime import UTC
from pathlib import Path
from typing import NamedTuple

from crosspoll_cli.backtesting import Scores, backtest
from crosspoll_cli.backtesting.baselines import MARKOV
from crosspoll_cli.backtesting.report import percent, tally_cells
from crosspoll_cli.backtesting.scores import MODEL, THRESHOLDS, Tally
from crosspoll_collector.history import Row, read_activity_log


class Log(NamedTuple):
    file: str
    credit: str
    mixture: float
    """Top-1 of ten blended count models."""
    boosting: float
    """Top-1 of boosted trees over those, trained on everyone in the file."""
    boosting_recall: float | None
    """Where there is a target for recall."""


class Figure(NamedTuple):
    measure: str
    value: str
    target: str = ""
    is_met: bool = True


STUDENTLIFE = "StudentLife, Wang et al. 2014"
LOGS = (
    Log("studentlife_places.csv", STUDENTLIFE, 0.492, 0.532, 0.098),
    Log("studentlife_dining.csv", STUDENTLIFE, 0.574, 0.607, 0.069),
    Log("ordonez_adl.csv", "Ordóñez, de Toledo and Sanchis 2013", 0.459, 0.477, None),
)


def run(data: Path) -> bool:
    """Prints the figures, and says whether every target was met."""
    verdicts = []
    for log in LOGS:
        rows = read_activity_log((data / "routines" / log.file).read_bytes(), zone=UTC).rows
        figures = list(_figures(backtest(rows, None)[0], log))
        verdicts += [figure.is_met for figure in figures]
        _print(f"{log.file} ({log.credit})", figures)
        if log.credit == STUDENTLIFE:
            unseen = _figures(backtest(_unseen_half(rows), None)[0], log)
            _print("Its half that no design choice saw", [Figure(*each[:2]) for each in unseen])
    return all(verdicts)


def _unseen_half(rows: Sequence[Row]) -> list[Row]:
    people = set(sorted({row.user for row in rows})[1::2])
    return [row for row in rows if row.user in people]


def _figures(scores: Scores, log: Log) -> Iterator[Figure]:
    top, error = scores.next[MODEL].at_least().came_true, scores.next[MODEL].calibration_error
    target = f"≥ {log.mixture:.1%}, aiming past {log.boosting:.1%}"
    yield Figure("next action, top-1", percent(top), target, top >= log.mixture)
    yield Figure("  Markov with hour", percent(scores.next[MARKOV].at_least().came_true))
    verdict = ("≤ 0.04", error <= 0.04) if scores.rows > 2000 else ()
    yield Figure("  calibration error", f"{error:.3f}", *verdict)
    for threshold in THRESHOLDS:
        said = scores.hour[MODEL].at_least(threshold)
        is_honest = said.claims - said.hits <= 0.05 * said.count
        yield Figure(f"hour at ≥ {threshold}", _claims(said), "≤ 5 points over", is_honest)
    said = scores.hour[MODEL].at_least(0.5)
    recall, verdict = scores.recall(said), ()
    if log.boosting_recall:
        least = 0.8 * log.boosting_recall
        verdict = f"≥ {least:.1%} at 55% precision", recall >= least and said.came_true >= 0.55
    yield Figure("  recall at ≥ 0.5", percent(recall), *verdict)
    for threshold in THRESHOLDS:
        yield Figure(f"cards at ≥ {threshold}", _claims(scores.cards.at_least(threshold)))


def _claims(tally: Tally) -> str:
    return "{} claimed {}, true {}".format(*tally_cells(tally))


def _print(heading: str, figures: Sequence[Figure]) -> None:
    print(f"\n{heading}")
    for measure, value, target, is_met in figures:
        verdict = target and f"{'met' if is_met else 'MISSED'}: {target}"
        print(f"  {measure:<22}{value:<48}{verdict}".rstrip())
