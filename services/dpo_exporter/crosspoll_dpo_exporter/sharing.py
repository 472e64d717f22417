"""Which sources are local-only. An export may be handed to a hosted trainer."""

from datetime import datetime

from pydantic import BaseModel, Field

from crosspoll_events.envelope import Envelope
from crosspoll_events.sources import SourceAdded, SourceSharingChanged

EVENTS = (SourceAdded, SourceSharingChanged)


class Sharing(BaseModel):
    """A removed source stays, since what was made from it does."""

    added: dict[str, datetime] = Field(default_factory=dict)
    """When each source was first added."""
    local_only: dict[str, datetime] = Field(default_factory=dict)
    """The same, of those that are local-only now."""

    def evolve(self, event: Envelope) -> None:
        if isinstance(data := event.data, EVENTS):
            added = self.added.setdefault(data.source_id, event.time)
            if data.local_only:
                self.local_only[data.source_id] = added
            elif isinstance(data, SourceSharingChanged):
                self.local_only.pop(data.source_id, None)
