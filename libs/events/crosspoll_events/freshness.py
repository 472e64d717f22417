"""How what was gathered from outside goes out of date. The person's own documents never do."""

from datetime import datetime, timedelta

from crosspoll_events.packs import FINANCE
from crosspoll_events.settings import LearningSettings


def half_life(pack: str, settings: LearningSettings) -> timedelta:
    return timedelta(
        settings.finance_half_life_days if pack == FINANCE else settings.half_life_days
    )


def freshness(since: datetime, now: datetime, pack: str, settings: LearningSettings) -> float:
    """From 1 down towards 0."""
    return float(2 ** -max(0, (now - since) / half_life(pack, settings)))
