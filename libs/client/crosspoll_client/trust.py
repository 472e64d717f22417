"""How the sites that your questions met have fared."""

from pydantic import AwareDatetime

from crosspoll_client.transport import Transport, segment
from crosspoll_events.model import Model
from crosspoll_events.trust import TrustCategory


class SiteRecord(Model):
    site: str
    category: TrustCategory
    score: float
    verifications: int
    judged_at: AwareDatetime


class TrustApi(Transport):
    def site_records(self) -> list[SiteRecord]:
        """The least trusted first."""
        return [SiteRecord.model_validate(each) for each in self.call("GET", "/learning/trust")]

    def reset_trust(self, site: str | None = None) -> None:
        """With no site, every site starts afresh."""
        self.call("DELETE", "/learning/trust" + ("" if site is None else f"/{segment(site)}"))
