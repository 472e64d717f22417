"""What the analyst knows about one person."""

from pydantic import Field

from crosspoll_analyst.case import Case
from crosspoll_analyst.evolution import Evolution
from crosspoll_analyst.experience import Experience
from crosspoll_analyst.simulations import Simulations
from crosspoll_common.rules import State
from crosspoll_events.settings import DEFAULT_SETTINGS, Settings
from crosspoll_events.tastes import InForce


class AnalystState(State):
    settings: Settings = DEFAULT_SETTINGS
    tastes: InForce = Field(default_factory=InForce)
    local_sources: list[str] = Field(default_factory=list)
    cases: dict[str, Case] = Field(default_factory=dict)
    """The open ones, oldest first."""
    known: list[str] = Field(default_factory=list)
    """The ids of the latest cases, so that a repeat opens none."""
    simulations: Simulations = Field(default_factory=Simulations)
    experience: Experience = Field(default_factory=Experience)
    evolution: Evolution = Field(default_factory=Evolution)
