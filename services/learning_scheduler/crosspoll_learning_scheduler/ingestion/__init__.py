"""The rules of what is gathered unasked. `worker` does their I/O."""

from crosspoll_learning_scheduler.ingestion.projection import TABLES, project
from crosspoll_learning_scheduler.ingestion.rules import (
    CONSUMES,
    EMITS,
    Ingestion,
    IngestionWork,
    decide,
    evolve,
    forget,
    has_work,
    jobs,
)

__all__ = [
    "CONSUMES",
    "EMITS",
    "TABLES",
    "Ingestion",
    "IngestionWork",
    "decide",
    "evolve",
    "forget",
    "has_work",
    "jobs",
    "project",
]
