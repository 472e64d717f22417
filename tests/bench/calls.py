"""How often a model is called on a busy day, beside a call at every five-minute tick."""

from tests.bench.measure import Ceiling
from tests.support.days import busy_day, calls, longest_waits

TICKS_A_DAY = 288
DAYS = 20


def run(_, options):
    days = [busy_day(seed) for seed in range(max(1, round(DAYS * options.scale)))]
    counts = sorted(len(calls(day)) for day in days)
    pressing, small = (max(waits) for waits in zip(*map(longest_waits, days), strict=True))
    print(f"Model calls on {len(days)} simulated busy days: {counts[0]} to {counts[-1]}")
    print(f"A change waited for its call at most {pressing:.0f} min if pressing, else {small:.0f}")
    shares = [count / TICKS_A_DAY for count in counts]
    return [Ceiling("model calls, beside one each tick", shares, 0.1, "x")]
