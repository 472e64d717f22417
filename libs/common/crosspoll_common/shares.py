"""How people share a quota, so that nobody can use it all up and little of it lies idle."""

from datetime import datetime

SHARE = 4
"""Someone may hold this many parts for each part that they leave free: alone, four fifths."""
RELEASE_BEGINS, RELEASE_ENDS = 1 / 4, 1 / 12


def leaves_enough(own: int, wanted: int, free: int, left: float = 1) -> bool:
    """Whether someone who holds `own` may take `wanted` more of what is `free`.

    It needs to know nothing of the others: the less is free, the less anyone may hold, so those
    who hold most are stopped first. `left` is how much of the quota's period is still to come.
    """
    return not own or (own + wanted) * withheld(left) <= SHARE * (free - wanted)


def withheld(left: float) -> float:
    """From 1 to 0: what was kept for the absent is let go before it would lapse unused."""
    return min(1, max(0, (left - RELEASE_ENDS) / (RELEASE_BEGINS - RELEASE_ENDS)))


def left_of_day(now: datetime) -> float:
    """Of the day in UTC."""
    return 1 - now.timestamp() % 86_400 / 86_400
