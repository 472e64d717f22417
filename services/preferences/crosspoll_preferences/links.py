"""Counts how often one command is followed by another, by the runs' own times."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from crosspoll_preferences import lifecycle

WITHIN = timedelta(minutes=5)
LOOKS_AHEAD = 8
MISSES_OF_A_COINCIDENCE = 5

Step = tuple[str, str]
"""A plugin and a command."""


# Not models: the latest runs are counted afresh at each report, and a model is slow to make.
@dataclass(frozen=True, slots=True)
class Run:
    step: Step
    time: datetime
    succeeded: bool
    reported_at: datetime
    company: str = ""
    contact: str = ""


@dataclass(slots=True)
class Link:
    source: Step
    target: Step
    last_seen: datetime
    company: str
    contact: str
    """Each is kept only while every occasion has had it."""
    confirmations: int = 0
    rejections: int = 0
    early_misses: int = 0
    """Before it formed, when it promised nothing, and so these are no rejections."""
    runs_apart: int = 0
    """Summed over the confirmations. It tells the next step from the one after."""

    @property
    def status(self) -> str:
        return lifecycle.status(self.confirmations, self.rejections)

    @property
    def confidence(self) -> float:
        return lifecycle.confidence(self.confirmations, self.rejections)

    @property
    def likelihood(self) -> float:
        """That it holds next time. Three times out of three is not yet a certainty."""
        occasions = self.confirmations + self.rejections + self.early_misses / 2
        return (self.confirmations + 1) / (occasions + 2)


def tally(settled: Sequence[Link], runs: Sequence[Run], count: int | None = None) -> list[Link]:
    """The links, once what followed each of the first `count` runs is added to `settled`."""
    links: dict[Step, dict[Step, Link]] = {}
    for link in settled:
        links.setdefault(link.source, {})[link.target] = replace(link)
    for at, run in enumerate(runs[:count]):
        if run.succeeded:
            _judge(links.setdefault(run.step, {}), run, runs[at + 1 : at + 1 + LOOKS_AHEAD])
    return [link for leaving in links.values() for link in leaving.values()]


def _judge(leaving: dict[Step, Link], run: Run, later: Sequence[Run]) -> None:
    """Other plugins may run in between, so a step need not come straight after."""
    followed: set[Step] = set()
    failed: set[Step] = set()
    is_over = False
    for apart, after in enumerate(later, 1):
        if after.time - run.time > WITHIN or after.step == run.step:
            is_a_retry = apart == 1 and after.time - run.time <= WITHIN
            is_over = not is_a_retry
            break
        if not after.succeeded:
            failed.add(after.step)
        elif after.step not in followed:
            followed.add(after.step)
            _confirm(leaving, run, after, apart)
    for link in [link for target, link in leaving.items() if target not in followed]:
        if link.target in failed or (is_over and link.confirmations >= lifecycle.SHOWN_TIMES):
            link.rejections += 1
        elif is_over:
            link.early_misses += 1
            if link.early_misses >= MISSES_OF_A_COINCIDENCE:
                del leaving[link.target]


def _confirm(leaving: dict[Step, Link], run: Run, after: Run, apart: int) -> None:
    company, contact = run.company or after.company, run.contact or after.contact
    seen = max(run.reported_at, after.reported_at)
    link = leaving.get(after.step)
    if not link or link.status == "rejected":  # A habit that faded can form again.
        link = leaving[after.step] = Link(run.step, after.step, seen, company, contact)
    link.confirmations += 1
    link.runs_apart += apart
    link.last_seen = max(link.last_seen, seen)
    link.company = company if company.casefold() == link.company.casefold() else ""
    link.contact = contact if contact.casefold() == link.contact.casefold() else ""
