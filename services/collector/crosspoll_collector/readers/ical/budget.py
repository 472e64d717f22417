"""A bound on the work that one file may cause, since a reading thread cannot be stopped."""

from crosspoll_common.errors import Problem

_STEPS = 6_000_000


class Budget:
    """Counts steps of about a microsecond rather than time, so that a verdict is repeatable."""

    def __init__(self) -> None:
        self._left = _STEPS

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise Problem(
                "The calendar takes too much work to read. "
                "Ask for fewer days, or remove its densest repeating entries."
            )
