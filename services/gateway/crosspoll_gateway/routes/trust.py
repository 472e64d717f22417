"""Each site's record, and wiping it."""

from typing import Any

from fastapi import APIRouter, HTTPException

from crosspoll_client.insights import Insight
from crosspoll_client.trust import SiteRecord
from crosspoll_common.sites import site_of
from crosspoll_events.trust import Trust, TrustReset
from crosspoll_gateway.access import Caller, Signed
from crosspoll_gateway.inbox import tell

routes = APIRouter(tags=["learning"])

_EFFECTS = {
    "trusted": "It ranks higher, and adds to an answer's confidence.",
    "untrusted": "It is quoted only if nothing else answers, and cannot confirm or dispute.",
}


@routes.get("/learning/trust")
async def list_site_records(caller: Signed) -> list[SiteRecord]:
    """The least trusted first."""
    rows = await caller.resources.postgres.fetch(
        "SELECT * FROM knowledge.sites_v1 WHERE user_id = $1 ORDER BY score, site", caller.user
    )
    return [_record(dict(row)) for row in rows]


@routes.delete("/learning/trust", status_code=204)
async def reset_all_trust(caller: Signed) -> None:
    await tell(caller.resources, "knowledge", caller.user, TrustReset())


@routes.delete("/learning/trust/{site}", status_code=204)
async def reset_trust(caller: Signed, site: str) -> None:
    """Any host of the site will do for its name."""
    if (site := site_of(site)) not in {each.site for each in await list_site_records(caller)}:
        raise HTTPException(404, "That site has no record. `crosspoll learning trust` lists them.")
    await tell(caller.resources, "knowledge", caller.user, TrustReset(site=site))


async def insights(caller: Caller) -> list[Insight]:
    return [
        Insight(
            kind="trust",
            text=f"{each.site} is {each.category}: {each.score:.2f} after {each.verifications} "
            f"checks. {_EFFECTS[each.category]}",
            undo=f"crosspoll learning trust reset {each.site}",
        )
        for each in await list_site_records(caller)
        if each.category in _EFFECTS
    ]


def _record(row: dict[str, Any]) -> SiteRecord:
    return SiteRecord.model_validate(row | {"category": Trust.model_validate(row).category})
