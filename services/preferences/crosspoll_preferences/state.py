"""What is known of one person's preferences."""

from datetime import datetime

from pydantic import BaseModel, Field

from crosspoll_common.rules import State
from crosspoll_events.preferences import Preference
from crosspoll_events.tastes import InForce
from crosspoll_preferences.chains import Chains
from crosspoll_preferences.distilling import Distiller
from crosspoll_preferences.tastes import Tastes
from crosspoll_preferences.trust import Autonomy


class Shown(BaseModel):
    text: str
    time: datetime


class PreferencesState(State):
    tastes: Tastes = Field(default_factory=Tastes)
    chains: Chains = Field(default_factory=Chains)
    autonomy: Autonomy = Field(default_factory=Autonomy)
    distiller: Distiller = Field(default_factory=Distiller)
    announced: InForce = Field(default_factory=InForce)
    """What the log last said, and so what the other services go by."""
    hook_ids: list[str] = Field(default_factory=list)
    """The latest. The gateway drops any other repeat, but two requests at once can pass it."""
    restyled: dict[str, Shown] = Field(default_factory=dict)
    """By card: an edit is of what the person saw."""
    reset_at: datetime | None = None

    @property
    def preferences(self) -> dict[str, Preference]:
        return self.tastes.known | self.chains.known
