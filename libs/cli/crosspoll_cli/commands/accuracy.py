"""accuracy."""

from collections.abc import Iterator
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from crosspoll_cli.connection import gateway
from crosspoll_cli.output import AsJson, print_json, print_table, say, when
from crosspoll_client.calibration import ENOUGH_OUTCOMES, GOAL, CalibrationMetric, Learning, Tally

app = typer.Typer()

COUNTS = ("wanted", "unwanted", "ignored", "accepted")
TOPICS_SHOWN = 10


@app.command()
def accuracy(
    days: Annotated[int, typer.Option(min=1, max=3_650, help="How far back to look.")] = 90,
    as_json: AsJson = False,
) -> None:
    """Show how right the cards have been, and what was adjusted."""
    with gateway() as client:
        found, zone = client.accuracy(days=days), ZoneInfo(client.me().timezone)
    if as_json:
        return print_json(found)
    if found.overall.accept_rate is None:
        say(f"No card has been answered in {days} days, so there is nothing to measure.\n")
    else:
        tables = {
            ("confidence", "outcomes", "claimed", "accepted", "error"): map(_bucket, found.buckets),
            (*COUNTS, "week of"): ((*_counts(w), w.week) for w in found.trend),
            (*COUNTS, "category"): ((*_counts(c), c.category) for c in found.categories),
            (*COUNTS, "topic"): ((*_counts(t), t.title) for t in found.topics[:TOPICS_SHOWN]),
        }
        for headings, rows in tables.items():
            print_table(headings, rows)
            say("")
    say("\n".join(_learning(found.learning, zone)))


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.0%}"


def _counts(tally: Tally) -> tuple[object, ...]:
    return tally.wanted, tally.unwanted, tally.ignored, _percent(tally.accept_rate)


def _bucket(metric: CalibrationMetric) -> tuple[object, ...]:
    verdict = ""
    if (error := metric.calibration_error) is not None:
        remark = "" if error < GOAL else f", over the goal of {GOAL}"
        few = metric.sample_size < ENOUGH_OUTCOMES
        verdict = f"{error:.2f}{', on too few to tell' if few else remark}"
    rates = map(_percent, (metric.predicted_accept_rate, metric.actual_accept_rate))
    return metric.bucket, metric.sample_size, *rates, verdict


def _learning(learning: Learning, zone: ZoneInfo) -> Iterator[str]:
    if not learning.enabled:
        yield "Learning is off. `crosspoll settings set feedback.learning=on` resumes it."
    weights = (f"{name.replace('_', ' ')} {w:.2f}" for name, w in learning.weights.items())
    yield f"Weights: {', '.join(weights)}."
    if learning.is_challenged:
        yield "A refit is being tried on your next answers."
    elif learning.predictions_to_refit == 0:
        yield "The next refit is waiting for your answers."
    elif learning.predictions_to_refit is not None:
        yield f"The next refit needs {learning.predictions_to_refit} more predictions, and answers."
    for refit in learning.refits:
        judged = refit.judgement
        yield (
            f"{when(refit.time, zone)}: a refit was {'adopted' if judged.adopted else 'dropped'}, "
            f"with a log loss of {judged.loss:.3f} against {judged.loss_in_use:.3f} "
            f"on {judged.judged_on} later outcomes."
        )
