"""The journal, laid out so that thousands of questions about the past are one array operation."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from crosspoll_predictor.routines.journal import Journal
from crosspoll_predictor.routines.units import DAY, HOUR, MINUTE, NEVER, Flags, Floats, Ints, faded

LONGEST_PAUSE_IN_A_RUN = 90 * MINUTE
_LANE = 1 << 40
"""Each name has a stretch of one number line to itself, longer than any calendar."""


class History:
    """A `row` is a position in the journal, and a `deed` is an entry that the person did."""

    def __init__(self, journal: Journal) -> None:
        entries = journal.entries()
        self.names = list(journal.names.values())
        self.numbers = {key: number for number, key in enumerate(journal.names)}
        self.unheard_before = dict(journal.unheard_before)
        self.name: Ints = entries["name"].copy()
        self.utc: Ints = entries["utc"]
        # When the clock is put back, time stands still until it has caught up.
        self.clock: Ints = np.maximum.accumulate(self.utc + entries["offset"] * MINUTE)
        self.end: Ints = self.clock + entries["minutes"] * MINUTE
        self.is_deed: Flags = np.array([name.is_deed for name in self.names], dtype=bool)
        self.deeds: Ints = np.flatnonzero(self.is_deed[self.name])

        self._by_name = np.argsort(self.name.astype(np.uint8), kind="stable")
        self._rank = np.empty_like(self._by_name)
        self._rank[self._by_name] = np.arange(len(entries))
        lanes = (self.name * _LANE + self.clock)[self._by_name]
        self._line = np.concatenate([[-_LANE], lanes, [len(self.names) * _LANE]])

    def present(self, clock: int) -> int:
        """That moment, or the first at which every entry is past."""
        return max(clock, int(self.clock[-1]) + 1)

    def around(self, name: Ints | int, moment: Ints) -> tuple[Ints, Ints]:
        """How long since it last began before that moment, and how long until it next did."""
        point = name * _LANE + moment
        following = np.searchsorted(self._line, point)
        since, wait = point - self._line[following - 1], self._line[following] - point
        return np.minimum(since, NEVER), np.minimum(wait, NEVER)

    def count(self, name: Ints | int, start: Ints, end: Ints) -> Ints:
        lane = name * _LANE
        return np.searchsorted(self._line, lane + end) - np.searchsorted(self._line, lane + start)

    def last_rows(self, name: Ints, moment: Ints, most: int) -> tuple[Ints, Flags]:
        """Its last rows before that moment, oldest first on a new axis, and which are real."""
        ranks = np.searchsorted(self._line, name * _LANE + moment)[..., None] - 1
        ranks = ranks + np.arange(-most, 0)
        rows = self._by_name[np.maximum(ranks, 0)]
        return rows, (ranks >= 0) & (self.name[rows] == name[..., None])

    def last_deed(self, moment: Ints) -> Ints:
        """The row of the last deed before that moment, or else of the first of all."""
        return self.deeds[np.maximum(np.searchsorted(self._deed_clock, moment) - 1, 0)]

    def next_deed_in(self, moment: Ints) -> Ints:
        clocks = np.append(self._deed_clock, _LANE)
        wait: Ints = clocks[np.searchsorted(clocks, moment)] - moment
        return np.minimum(wait, NEVER)

    def deeds_in(self, span: int, moment: Ints) -> Ints:
        clocks = self._deed_clock
        return np.searchsorted(clocks, moment) - np.searchsorted(clocks, moment - span)

    def regularity(self, period: int, moment: Ints, spans: Sequence[int]) -> Iterator[Floats]:
        """For each span before that moment, the share of deeds that echoed one `period` earlier."""
        clocks = self._deed_clock
        clocks = clocks[np.searchsorted(clocks, moment.min() - max(spans)) :]
        names = self.name[self.deeds[len(self.deeds) - len(clocks) :]]
        echoed = np.minimum(*self.around(names, clocks - period)) < 20 * MINUTE
        echoes = np.append(0, np.cumsum(echoed))
        last = np.searchsorted(clocks, moment)
        for span in spans:
            first = np.searchsorted(clocks, np.maximum(moment - span, self.clock[0] + period))
            first = np.minimum(first, last)
            yield (echoes[last] - echoes[first] + 0.5) / (last - first + 2)

    def commonest(self, among: Flags, most: int, *, at_least: int) -> Ints:
        """The names that have lately been most frequent."""
        weights = np.bincount(self.name, faded(self.clock[-1] - self.clock, 14 * DAY))
        ranked = np.argsort(-weights, kind="stable")
        return ranked[(among & (np.bincount(self.name) >= at_least))[ranked]][:most]

    @cached_property
    def own_gap(self) -> Ints:
        """For each row, how long it had been since the same thing."""
        return np.minimum(np.diff(self._line)[self._rank], NEVER)

    @cached_property
    def run(self) -> Ints:
        """For each row, how many times running it had happened, itself included.

        A task that is ticked off between two pomodoros does not break their run.
        """
        occupies = np.array([name.kind in ("action", "work") for name in self.names])
        rows = np.flatnonzero(occupies[self.name])
        goes_on = np.zeros(len(rows), dtype=bool)
        goes_on[1:] = (self.name[rows[1:]] == self.name[rows[:-1]]) & (
            self.clock[rows[1:]] - self.end[rows[:-1]] <= LONGEST_PAUSE_IN_A_RUN
        )
        positions = np.arange(len(rows))
        run = np.ones_like(self.name)
        run[rows] = positions - np.maximum.accumulate(np.where(goes_on, 0, positions)) + 1
        return run

    @cached_property
    def hours_foretold(self) -> Floats:
        """For each row, how long "it starts within an hour" was true thanks to that row alone."""
        return np.minimum(self.own_gap, HOUR) / HOUR

    @cached_property
    def _deed_clock(self) -> Ints:
        return self.clock[self.deeds]
