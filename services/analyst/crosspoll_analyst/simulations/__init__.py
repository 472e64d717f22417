"""The rules of simulations, which the analyst's own are composed with. `worker` does their I/O."""

from crosspoll_analyst.simulations.deciding import CONSUMES, EMITS, decide, start
from crosspoll_analyst.simulations.projection import TABLES, project
from crosspoll_analyst.simulations.state import Simulations, SimulationWork, evolve, forget, jobs

__all__ = [
    "CONSUMES",
    "EMITS",
    "TABLES",
    "SimulationWork",
    "Simulations",
    "decide",
    "evolve",
    "forget",
    "jobs",
    "project",
    "start",
]
