"""Price ranges, walking forward over daily closes, beside a simple baseline."""

import csv
import math
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from statistics import NormalDist, fmean, stdev

from crosspoll_common.errors import Problem
from crosspoll_domain_pack.markets.ranges import HORIZONS, MOST_CLOSES, PROBABILITY, bounds

LEAST, MOST = 0.75, 0.85


def run(data: Path) -> bool:
    """Prints the figures, and says whether the target was met at every horizon."""
    series = _read(data / "finance" / "prices_daily.csv")
    print(f"\nprices_daily.csv (Xu and Cohen 2018): ranges at {PROBABILITY:.0%}, from 100 closes")
    print("  The baseline is a normal with the window's deviation. A lower score is better.")
    print(f"  {'':<16}{'ranges':>7}{'held':>8}{'score':>8}{'baseline':>10}{'score':>8}")
    verdicts = []
    for horizon in HORIZONS:
        trials = {ticker: list(_walk(closes, horizon)) for ticker, closes in series.items()}
        trials["all"] = [trial for some in trials.values() for trial in some]
        for ticker, some in filter(lambda pair: pair[1], trials.items()):
            held, score, plain, plain_score = map(fmean, zip(*some, strict=True))
            is_met = LEAST <= held <= MOST
            remark = "" if is_met else "outside"
            if ticker == "all":
                verdicts.append(is_met)
                remark = f"{'met' if is_met else 'MISSED'}: {LEAST:.0%} to {MOST:.0%}"
            figures = f"{len(some):>7}{held:>8.1%}{score:>8.2%}{plain:>10.1%}{plain_score:>8.2%}"
            print(f"  {f'{horizon} d, {ticker}':<16}{figures}  {remark}".rstrip())
    return bool(verdicts) and all(verdicts)


def _read(path):
    series = defaultdict(list)
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in sorted(csv.DictReader(file), key=lambda row: row["date"]):
            series[row["ticker"]].append(float(row["close"]))
    return series


def _walk(closes, horizon):
    for end in range(MOST_CLOSES, len(closes) - horizon + 1):
        known, outcome = closes[end - MOST_CLOSES : end], closes[end - 1 + horizon]
        try:
            ours = bounds(known, horizon)
        except Problem:
            continue
        last = known[-1]
        yield *_judge(*ours, outcome, last), *_judge(*_normal(known, horizon), outcome, last)


def _normal(closes, horizon):
    deviation = stdev(math.log(after / before) for before, after in pairwise(closes))
    reach = math.exp(NormalDist().inv_cdf((1 + PROBABILITY) / 2) * deviation * math.sqrt(horizon))
    return closes[-1] / reach, closes[-1] * reach


def _judge(low, high, outcome, last):
    """Whether it held, and Winkler's interval score: the width, and a penalty for a miss."""
    miss = max(low - outcome, outcome - high, 0)
    return not miss, (high - low + 2 * miss / (1 - PROBABILITY)) / last
