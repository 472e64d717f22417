"""How often a model is called."""

from tests.support.days import busy_day, calls, longest_waits

TICKS_A_DAY = 288
DAYS = 20


def run():
    days = [busy_day(seed) for seed in range(DAYS)]
    counts = sorted(len(calls(day)) for day in days)
    pressing, small = (max(waits) for waits in zip(*map(longest_waits, days), strict=True))
    print(f"Model calls on {DAYS} simulated busy days: {counts[0]} to {counts[-1]}")
    print(f"  of one each tick: at most {counts[-1] / TICKS_A_DAY:.3f} (target 0.1)")
    print(f"  longest wait for a call: {pressing:.0f} min if pressing, else {small:.0f} min")
    return counts[-1] <= 0.1 * TICKS_A_DAY
