"""Whether answers make the cards better, for simulated people."""

from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

from crosspoll_client.calibration import ENOUGH_OUTCOMES, GOAL
from crosspoll_events.calibration import RefitJudged
from crosspoll_feedback.projection import FEEDBACK
from crosspoll_gateway.accuracy import buckets
from tests.support.tastes import START, Person

PEOPLE = range(100, 120)
"""The rules' constants were chosen on others: those from 1000."""
WEEK_ONE, WEEK_FOUR, LAST_DAYS = range(7), range(21, 28), range(40, 60)
MOST_UNWANTED, LEAST_WANTED = 0.5, 0.9


class Run(NamedTuple):
    cards: dict
    """(wanted, unwanted), by period."""
    outcomes: list
    refits: list
    calibrated: list
    """The outcomes after the first refit that was adopted."""


def live(seed, learning):
    person = Person(seed, settings={"feedback.learning": learning}).live()
    outcomes, refits = person.simulation.rows(FEEDBACK), person.simulation.events(RefitJudged)
    since = min((each.time for each in refits if each.data.adopted), default=START)
    return Run(
        {
            days: (person.count(days, wanted=True), person.count(days, wanted=False))
            for days in (WEEK_ONE, WEEK_FOUR, LAST_DAYS)
        },
        outcomes,
        [each.data.adopted for each in refits],
        [outcome for outcome in outcomes if outcome["time"] > since],
    )


def totals(runs, days):
    return [sum(counts) for counts in zip(*(run.cards[days] for run in runs), strict=True)]


def errors(outcomes):
    filled = (each for each in buckets(outcomes) if each.sample_size >= ENOUGH_OUTCOMES)
    return {each.bucket: each.calibration_error for each in filled}


def report_calibration(on, off):
    """Until a refit is adopted the confidence is the default formula's, so that is shown apart."""
    print(f"Calibration error in buckets of {ENOUGH_OUTCOMES} outcomes (target < {GOAL})")
    calibrated = [run.calibrated for run in on]
    worst = {}
    for name, people in {
        "on, from the first adopted refit": calibrated,
        "on, all 60 days": [run.outcomes for run in on],
        "off": [run.outcomes for run in off],
    }.items():
        pooled = errors([outcome for outcomes in people for outcome in outcomes])
        own = [error for outcomes in people for error in errors(outcomes).values()]
        over = sum(error >= GOAL for error in own)
        print(f"  {name}: {', '.join(f'{b} {error:.3f}' for b, error in pooled.items())}")
        print(f"    by person: {over} of {len(own)} over, worst {max(own, default=0):.3f}")
        worst[name] = max(*pooled.values(), *own)
    return worst["on, from the first adopted refit"] < GOAL


def report_cards(on, off):
    print("Cards, wanted / unwanted, and the share wanted")
    for name, days in {"week 1": WEEK_ONE, "week 4": WEEK_FOUR, "last 20 days": LAST_DAYS}.items():
        pairs = {"on": totals(on, days), "off": totals(off, days)}
        shown = (f"{arm} {w} / {u} ({w / (w + u):.0%})" for arm, (w, u) in pairs.items())
        print(f"  {name}: {'; '.join(shown)}")
    ratios = []
    for index, target in enumerate([f"Wanted (≥ {LEAST_WANTED})", f"Unwanted (≤ {MOST_UNWANTED})"]):
        ratios.append(totals(on, LAST_DAYS)[index] / totals(off, LAST_DAYS)[index])
        each = [
            a.cards[LAST_DAYS][index] / b.cards[LAST_DAYS][index]
            for a, b in zip(on, off, strict=True)
        ]
        spread = f"{min(each):.2f} to {max(each):.2f}"
        print(f"{target}, on against off: {ratios[-1]:.3f}; by person {spread}")
    return ratios[0] >= LEAST_WANTED and ratios[1] <= MOST_UNWANTED


def run(people=PEOPLE):
    with ProcessPoolExecutor() as pool:
        on, off = (list(pool.map(live, people, [arm] * len(people))) for arm in ("on", "off"))
    refits = [adopted for each in on for adopted in each.refits]
    print(f"{len(people)} simulated people, 60 days. Off keeps the rails and their cool-downs.")
    print(f"Refits adopted: {sum(refits)} of {len(refits)}")
    return all([report_cards(on, off), report_calibration(on, off)])
