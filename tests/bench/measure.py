"""Times rivals in turn, and holds the product to its targets."""

import math
import statistics
import time
from collections import defaultdict
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import psutil


class Timing(NamedTuple):
    events: int
    seconds: float
    cpu_seconds: float
    """Of this process alone."""
    server_cpu_seconds: float
    """Of nats-server."""


@dataclass
class Stopwatch:
    server: psutil.Process
    timings: dict[str, list[Timing]] = field(default_factory=lambda: defaultdict(list))

    @asynccontextmanager
    async def timing(self, name, events):
        before = self._clocks()
        yield
        spent = (end - start for start, end in zip(before, self._clocks(), strict=True))
        self.timings[name].append(Timing(events, *spent))

    def rate(self, name):
        return statistics.median(run.events / run.seconds for run in self.timings[name])

    def ratios(self, name, rival):
        """One for each round. The machine's speed drifts, so only neighbours in time compare."""
        rounds = zip(self.timings[name], self.timings[rival], strict=True)
        return [(a.events / a.seconds) / (b.events / b.seconds) for a, b in rounds]

    def report(self):
        print(f"{'':<12}{'events':>9}{'events/s':>10}{'range':>18}   CPU µs an event: Python, NATS")
        for name, runs in self.timings.items():
            rates = [run.events / run.seconds for run in runs]
            spread = f"{min(rates):,.0f} to {max(rates):,.0f}"
            ours = statistics.median(run.cpu_seconds / run.events for run in runs)
            server = statistics.median(run.server_cpu_seconds / run.events for run in runs)
            print(
                f"{name:<12}{runs[0].events:>9,}{self.rate(name):>10,.0f}{spread:>18}"
                f"   {ours * 1e6:.0f}, {server * 1e6:.0f}"
            )

    def _clocks(self):
        server = self.server.cpu_times()
        return time.perf_counter(), time.process_time(), server.user + server.system


class Target(NamedTuple):
    name: str
    ratios: list[float]
    at_least: float

    @property
    def ratio(self):
        return statistics.median(self.ratios)

    @property
    def met(self):
        return self.ratio >= self.at_least

    def __str__(self):
        verdict = "PASS" if self.met else "MISS"
        rounds = ", ".join(f"{ratio:.2f}" for ratio in self.ratios)
        wanted = f"target {self.at_least:g}x or more"
        return f"{verdict}  {self.name}: {self.ratio:.3f}x ({rounds}); {wanted}"


class Ceiling(NamedTuple):
    """Every reading must be under it."""

    name: str
    readings: list[float]
    at_most: float
    unit: str

    @property
    def met(self):
        return max(self.readings) <= self.at_most

    def __str__(self):
        verdict, unit = "PASS" if self.met else "MISS", self.unit
        worst = f", at worst {max(self.readings):.4g}{unit}" if self.readings[1:] else ""
        usual = f"{statistics.median(self.readings):.4g}{unit}"
        return f"{verdict}  {self.name}: {usual}{worst}; target {self.at_most:g}{unit} or less"


def percentile(readings, share):
    """By nearest rank, so that it is a time which somebody really waited."""
    return sorted(readings)[math.ceil(share * len(readings)) - 1]


def megabytes(process):
    """With its children's. A page that several share is counted once."""
    family = (process, *process.children(recursive=True))
    return sum(each.memory_full_info().pss for each in family) / 1e6


def cpu_seconds(process):
    """With its children's, living or dead."""
    total = 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(each.cpu_times()[:4])
    return total
