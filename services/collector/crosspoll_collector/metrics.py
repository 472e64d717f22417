"""Whether the sources can be read."""

from prometheus_client import Counter, Gauge

from crosspoll_common.database import Pool
from crosspoll_events.envelope import Envelope
from crosspoll_events.sources import SourceFailed, SourceFoundUnchanged, SourceRead

READS = Counter("crosspoll_source_reads", "Reads of a source.", ["outcome"])
SOURCES = Gauge("crosspoll_sources", "Stale: failing, and not read for 30 minutes.", ["health"])
_OUTCOMES = {
    SourceRead.name: "changed",
    SourceFoundUnchanged.name: "unchanged",
    SourceFailed.name: "failed",
}


def observe(event: Envelope) -> None:
    if outcome := _OUTCOMES.get(event.type):
        READS.labels(outcome).inc()


async def measure(postgres: Pool) -> None:
    [(total, stale)] = await postgres.fetch(
        """
        SELECT count(*), count(*) FILTER (WHERE failing AND time < now() - interval '30 minutes')
        FROM collector.good_reads WHERE removed IS NOT TRUE
        """
    )
    SOURCES.labels("fresh").set(total - stale)
    SOURCES.labels("stale").set(stale)
