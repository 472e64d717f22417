"""The topics, feeds and pages that are read for a person while they are away."""

from typing import Annotated

from pydantic import AwareDatetime, Field

from crosspoll_client.fields import Request
from crosspoll_client.transport import Transport, segment
from crosspoll_events.ingestion import InterestKind
from crosspoll_events.interests import InterestOrigin
from crosspoll_events.model import Model

TRY_PATIENCE_SECONDS = 90
_MARGIN_SECONDS = 30  # So that it is the gateway that gives up, and says why.


class Interest(Model):
    id: str
    kind: InterestKind
    origin: InterestOrigin
    label: str
    """What is searched for, or the address's host. The address itself is never shown."""
    title: str
    """What the feed or the page calls itself."""
    weight: float
    """Up to 1. Of two topics, the heavier is searched for more often."""
    local_only: bool
    checked_at: AwareDatetime | None = None
    problem: str = ""


class NewInterest(Request):
    text: Annotated[str, Field(max_length=2_000)]
    """A topic, or the URL of a feed or a page."""
    kind: InterestKind | None = None
    """Left out, it is detected."""
    local_only: bool | None = None
    """Keep a feed or a page from hosted models. Left out, one that is followed stays as it was."""


class InterestsApi(Transport):
    def interests(self) -> list[Interest]:
        """The chosen ones, then those from the watchlist, then those from cases."""
        return [Interest.model_validate(each) for each in self.call("GET", "/learning/interests")]

    def add_interest(
        self, text: str, *, kind: InterestKind | None = None, local_only: bool | None = None
    ) -> Interest:
        """An address is tried at once, and is not added unless it can be read."""
        added = self.call(
            "POST",
            "/learning/interests",
            json={"text": text, "kind": kind, "localOnly": local_only},
            timeout=TRY_PATIENCE_SECONDS + _MARGIN_SECONDS,
        )
        return Interest.model_validate(added)

    def remove_interest(self, interest_id: str) -> None:
        """What was gathered on it stays."""
        self.call("DELETE", f"/learning/interests/{segment(interest_id)}")
