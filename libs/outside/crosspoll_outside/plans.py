"""How many calls a service allows, and how a day's calls are divided among people."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from crosspoll_common.shares import withheld

_TERM = re.compile(r"([1-9]\d{0,8})\s*/\s*(second|minute|day)", re.ASCII)
_SECONDS = {"second": 1, "minute": 60}


@dataclass(frozen=True)
class Plan:
    """Zero means no limit."""

    burst: int = 0
    """Calls within any `seconds`."""
    seconds: int = 1
    daily: int = 0

    def divided(self, people: int) -> tuple[int, int]:
        """The calls of a day that are kept for each person, and those that anyone may take.

        Half are kept, so that nobody goes without. The rest are not left idle for the absent.
        """
        each = max(1, self.daily // (2 * max(1, people)))
        return each, max(self.daily - each * max(1, people), self.daily // 2)

    def today(self, others: Sequence[int], left: float) -> tuple[int, int]:
        """The calls that someone is sure of, and the day's total up to which they may have more.

        `others` are the calls so far of everyone else with a claim, and `left` is of the day.
        """
        each, common = self.divided(len(others) + 1)
        kept = math.ceil(each * withheld(left))
        claimed = sum(min(kept, calls) for calls in others)
        unclaimed = min(kept * len(others), self.daily - common) - claimed
        return kept, self.daily - max(0, unclaimed)


def parse_plan(text: str) -> Plan:
    text = text.strip().lower()
    if text == "unlimited":
        return Plan()
    terms = [_TERM.fullmatch(term.strip()) for term in text.split(",")]
    counts = {term[2]: int(term[1]) for term in terms if term}
    if len(counts) < len(terms) or _SECONDS.keys() <= counts.keys():
        raise ValueError("write such as 75/minute, or 1/second,25/day, or unlimited")
    unit = "minute" if "minute" in counts else "second"
    return Plan(counts.get(unit, 0), _SECONDS[unit], counts.get("day", 0))
