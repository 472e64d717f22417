"""The exporter's batches and adapters: which may be served, and deleting the rest."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime, timedelta

from crosspoll_common import clock
from crosspoll_common.documents import Stored
from crosspoll_common.resources import Resources
from crosspoll_events.envelope import Retention
from crosspoll_events.refinement import BATCHES, BatchWritten
from crosspoll_events.subjects import event_filter
from crosspoll_events.training import ADAPTERS, TwinTrained

UNCLAIMED_FOR = timedelta(days=1)

IS_RETAINED = "oldest >= $2 AND (scheduled OR time > now() - interval '1 day')"
"""Of a row of `batches_v1`, given the cut-off for feedback."""


async def sweep_batches_and_adapters(
    resources: Resources, cutoffs: Mapping[str, Mapping[str, datetime]]
) -> int:
    """Those that expired, lost or were rolled back, and whatever a crash left behind."""
    stored: dict[str, list[Stored]] = defaultdict(list)
    for document in await resources.documents.listing():
        if document.kind in (BATCHES, ADAPTERS) and document.user in cutoffs:
            stored[document.user].append(document)
    deleted = 0
    for user, documents in stored.items():
        for document in await _unwanted(resources, user, documents, cutoffs[user]):
            await resources.documents.delete(user, document.kind, document.digest)
            deleted += 1
    return deleted


async def _unwanted(
    resources: Resources, user: str, documents: list[Stored], cutoffs: Mapping[str, datetime]
) -> list[Stored]:
    reports = [
        await resources.log.last(event_filter(user=user, type_name=kind.name))
        for kind in (BatchWritten, TwinTrained)
    ]
    # In one statement, so that an exporter which is being rebuilt cannot seem to need none.
    [(current, needed, known)] = await resources.postgres.fetch(
        f"""
        SELECT (SELECT position >= $3 FROM dpo_exporter.positions_v1 WHERE user_id = $1),
               ARRAY(SELECT document FROM dpo_exporter.batches_v1
                     WHERE user_id = $1 AND {IS_RETAINED}
                     UNION SELECT jsonb_array_elements(twins) ->> 'adapter'
                     FROM dpo_exporter.refinement_v1 WHERE user_id = $1),
               ARRAY(SELECT document FROM dpo_exporter.batches_v1 WHERE user_id = $1
                     UNION SELECT adapter FROM dpo_exporter.trainings_v1 WHERE user_id = $1)
        """,
        user,
        cutoffs[Retention.FEEDBACK],
        max((report.sequence for report in reports if report), default=0),
    )
    return [
        document
        for document in documents
        if current and document.digest not in needed
        if document.digest in known or document.time < clock.now() - UNCLAIMED_FOR
    ]
