"""Whether a model answers when it is asked."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from crosspoll_analyst.experience.odds import bounds
from crosspoll_analyst.experience.past import ClosedCase, tally
from crosspoll_events.experience import ProviderRecord

# A budget, a key, a price or a request that it will not take is not the provider's doing.
FAULTS = frozenset({"unavailable", "timeout", "rate_limited", "unparsable"})
LATEST = 20
FEWEST = 5
RELIABLE = 0.7
RECOVERED_AFTER = 3
DEMOTED_FOR = timedelta(days=3)


def record_of(
    name: str, full_name: str, cases: Iterable[ClosedCase], *, hosted: bool
) -> ProviderRecord:
    """`cases` are oldest first. Each counts once, since one outage fails all of its steps."""
    asked: list[tuple[datetime, bool]] = []
    for case in cases:
        seen = {a.outcome for step in case.steps for a in step.attempts if a.model == full_name}
        if "ok" in seen or seen & FAULTS:
            asked.append((case.time, not seen & FAULTS))
    latest = tally(answered for _, answered in asked[-LATEST:])
    failures = [time for time, answered in asked[-RECOVERED_AFTER:] if not answered]
    is_unreliable = failures and latest.cases >= FEWEST and bounds(latest)[1] < RELIABLE
    until = failures[-1] + DEMOTED_FOR if is_unreliable else None
    return ProviderRecord(model=name, hosted=hosted, tally=latest, demoted_until=until)
