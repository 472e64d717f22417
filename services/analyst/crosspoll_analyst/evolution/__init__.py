"""The prompts' versions and trials, as rules. `worker` does their I/O."""

from crosspoll_analyst.evolution.deciding import CONSUMES, EMITS, decide
from crosspoll_analyst.evolution.projection import TABLES, project
from crosspoll_analyst.evolution.state import (
    Evolution,
    EvolutionWork,
    InUse,
    evolve,
    forget,
    in_use,
    jobs,
)

__all__ = [
    "CONSUMES",
    "EMITS",
    "TABLES",
    "Evolution",
    "EvolutionWork",
    "InUse",
    "decide",
    "evolve",
    "forget",
    "in_use",
    "jobs",
    "project",
]
