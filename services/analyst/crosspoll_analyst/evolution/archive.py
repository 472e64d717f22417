"""Reads one person's recorded cases and versions from the analyst's own tables."""

from dataclasses import dataclass

from nats.aio.client import Client

from crosspoll_analyst.case import Case
from crosspoll_analyst.evolution.records import Record, withholding
from crosspoll_common.database import Pool
from crosspoll_common.lookups import look_up
from crosspoll_events.answers import CitedAnswer
from crosspoll_events.cases import CaseOpened
from crosspoll_events.envelope import Origin
from crosspoll_events.knowledge import HOLDINGS_SUBJECT, Holdings, HoldingsWanted
from crosspoll_events.prompts import GUIDANCE, PromptName

LATEST_CASES = 200
LATEST_USED = 200
LOOK_UP_SECONDS = 30

_RECORDS = f"""
WITH answered AS (
    SELECT id, time FROM analyst.cases WHERE user_id = $1 AND answer IS NOT NULL
), wanted AS (
    (SELECT id FROM answered ORDER BY time DESC LIMIT {LATEST_CASES})
    UNION
    (SELECT id FROM answered WHERE id = ANY($2) ORDER BY time DESC LIMIT {LATEST_USED})
)
SELECT id, time, inquiry, brief, answer, rating, comment, edited, (
    SELECT jsonb_object_agg(step, result) FROM analyst.steps
    WHERE (user_id, case_id) = ($1, cases.id) AND step <> 'citations'
) AS steps
FROM analyst.cases JOIN wanted USING (id) WHERE user_id = $1 ORDER BY time DESC, id
"""


@dataclass(frozen=True)
class Archive:
    postgres: Pool
    nats: Client
    user: str

    async def used_by(self, *users: str) -> set[str]:
        """The ids of the cases that a prompt's rewriter has read, or a trial has tested on."""
        query = "SELECT case_id FROM analyst.prompt_cases WHERE user_id = $1 AND used_by = ANY($2)"
        return {row["case_id"] for row in await self.postgres.fetch(query, self.user, users)}

    async def records(self, used: set[str]) -> list[Record]:
        """The latest, and older ones that were `used`, so that a repeat of them is recognised."""
        records = [
            Record(
                Case(
                    origin=Origin(id=row["id"], correlation_id=row["id"]),
                    since=row["time"],
                    opened=CaseOpened(
                        case_id=row["id"], inquiry=row["inquiry"], brief=row["brief"]
                    ),
                    **row["steps"],
                ),
                CitedAnswer.model_validate(row["answer"]),
                row["rating"],
                row["comment"] or "",
                row["edited"] or "",
            )
            for row in await self.postgres.fetch(_RECORDS, self.user, list(used))
            if {"switchboard", "research"} <= (row["steps"] or {}).keys()
        ]
        urls = {url for record in records for url in record.documents}
        return withholding(records, await self._shared(urls) if urls else set())

    async def guidance(self, name: PromptName) -> list[str]:
        """Of every version so far."""
        query = (
            "SELECT guidance FROM analyst.prompt_versions WHERE (user_id, prompt_name) = ($1, $2)"
        )
        rows = await self.postgres.fetch(query, self.user, name)
        return [GUIDANCE[name], *(row["guidance"] for row in rows)]

    async def _shared(self, urls: set[str]) -> set[str]:
        """A case holds a document's mark as it was then. Only the store knows what it is now."""
        holdings = await look_up(
            self.nats,
            HOLDINGS_SUBJECT,
            HoldingsWanted(user=self.user, urls=tuple(urls)),
            Holdings,
            seconds=LOOK_UP_SECONDS,
            of="knowledge",
            wait_for_it=True,
        )
        return {each.url for each in holdings.held if each.origin == "own" and not each.local_only}
