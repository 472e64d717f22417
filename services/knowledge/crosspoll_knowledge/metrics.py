"""What comes into the store, how much it holds, and how quickly it is searched."""

from prometheus_client import Counter, Gauge, Histogram

from crosspoll_common.database import Pool
from crosspoll_common.metrics import SECONDS
from crosspoll_events.envelope import Envelope
from crosspoll_events.knowledge import DocumentFoundUnchanged, DocumentIndexed, DocumentRefused

READS = Counter("crosspoll_document_reads", "Documents offered to the store.", ["outcome"])
DOCUMENTS = Gauge("crosspoll_documents", "Of all users: their own, or learned.", ["origin"])
SEARCH_SECONDS = Histogram("crosspoll_search_seconds", "To search the store.", buckets=SECONDS)
_OUTCOMES = {
    DocumentIndexed.name: "indexed",
    DocumentFoundUnchanged.name: "unchanged",
    DocumentRefused.name: "refused",
}


def observe(event: Envelope) -> None:
    if outcome := _OUTCOMES.get(event.type):
        READS.labels(outcome).inc()


async def measure(postgres: Pool) -> None:
    counts = dict.fromkeys(("own", "learned"), 0)
    rows = await postgres.fetch("SELECT origin, count(*) FROM knowledge.documents GROUP BY origin")
    for origin, count in (counts | {row["origin"]: row["count"] for row in rows}).items():
        DOCUMENTS.labels(origin).set(count)
