from crosspoll_common.database import Pool
from crosspoll_common.sites import site_of
from crosspoll_events.trust import Trust, TrustKnown, TrustWanted


async def trust_in(pool: Pool, wanted: TrustWanted) -> TrustKnown:
    sites = {publisher: site_of(publisher) for publisher in wanted.publishers if publisher}
    rows = await pool.fetch(
        "SELECT id, score, verifications FROM knowledge.sites WHERE user_id = $1 AND id = ANY($2)",
        *(wanted.user, list(sites.values())),
    )
    known = {site: Trust(score=score, verifications=count) for site, score, count in rows}
    return TrustKnown(trust={name: known[site] for name, site in sites.items() if site in known})
