"""Finding one person's passages in Postgres, by their words or by what they are about."""

from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from datetime import datetime
from typing import NamedTuple

import asyncpg

from crosspoll_common.database import Connection, Pool
from crosspoll_events.knowledge import DocumentOrigin

CANDIDATES = 40
MOST_TERMS = 24
MOST_MATCHES_A_TERM = 200
"""A word that is in more passages says little, and reading them all would grow with the store."""
PINNED_NOTES = 3

COLUMNS = "p.edition, p.place, p.context, p.text"
# Null for an edition that is still being read. A reading that a crash cut short may have left
# passages past the end. As a subquery, it cannot change the plan.
IS_KNOWN = """(
    SELECT coalesce(d.published_at, d.time) <= coalesce($2::timestamptz, 'infinity')
       AND p.place < d.passages
    FROM knowledge.documents AS d WHERE (d.user_id, d.id) = (p.user_id, p.edition)
)"""

# Postgres's own ranking weighs all words alike. This weighs each by its rarity, as BM25 does.
_MATCHING = f"""
    WITH terms AS (
        SELECT array_to_tsvector(ARRAY[lexeme])::text::tsquery AS term
        FROM unnest(to_tsvector('english', $3)) ORDER BY positions[1] LIMIT {MOST_TERMS}
    ), searches AS (
        SELECT term FROM terms
        UNION  -- All of them together can be rare, though each is common.
        SELECT string_agg(term::text, ' & ')::tsquery FROM terms HAVING count(*) > 0
    ), matches AS (
        SELECT term, found.id FROM searches, LATERAL (
            SELECT p.id FROM knowledge.passages AS p
            WHERE knowledge.words_of(user_id, origin, context, text)
                  @@ (term && array_to_tsvector(ARRAY[$5 || '@' || $1])::text::tsquery)
              AND {IS_KNOWN}
            LIMIT {MOST_MATCHES_A_TERM}
        ) AS found
    ), weights AS (
        SELECT term, ln(1 + $4::float8 / greatest(count(id), 1)) AS weight
        FROM searches LEFT JOIN matches USING (term) GROUP BY term
    ), best AS (
        SELECT id, sum(weight) AS score FROM matches JOIN weights USING (term)
        GROUP BY id ORDER BY score DESC, id LIMIT {CANDIDATES}
    )
    SELECT {COLUMNS}, score / (SELECT sum(weight) FROM weights)
    FROM best JOIN knowledge.passages AS p ON (p.user_id, p.id) = ($1, best.id)
    ORDER BY score DESC, p.id
"""


class Candidate(NamedTuple):
    edition: str
    place: int
    context: str
    text: str
    overlap: float = 0
    """The share of the query's words that it holds, by weight, if it was found by them."""

    @property
    def key(self) -> tuple[str, int]:
        return self.edition, self.place


class Shelf(NamedTuple):
    """A person's own passages, or their learned ones. Each is searched without the other."""

    user: str
    origin: DocumentOrigin
    size: int
    """As far as it was counted."""


async def shelves(pool: Pool, user: str, count_up_to: int) -> list[Shelf]:
    """Those that are not empty, the person's own first."""
    async with using_indexes(pool) as connection:
        rows = await connection.fetch(
            """
            SELECT wanted, count(*) FROM unnest(ARRAY['own', 'learned']) AS wanted, LATERAL (
                SELECT FROM knowledge.passages WHERE user_id = $1 AND origin = wanted LIMIT $2
            ) AS held
            GROUP BY wanted ORDER BY wanted <> 'own'
            """,
            *(user, count_up_to),
        )
    return [Shelf(user, *row) for row in rows]


async def matching(pool: Pool, shelf: Shelf, query: str, as_of: datetime | None) -> list[Candidate]:
    async with using_indexes(pool) as connection:
        rows = await connection.fetch(_MATCHING, shelf.user, as_of, query, shelf.size, shelf.origin)
    return [Candidate(*row) for row in rows]


async def notes_about(
    pool: Pool, user: str, tags: Sequence[str], as_of: datetime | None
) -> list[Candidate]:
    """The latest first."""
    rows = await pool.fetch(
        f"""
        SELECT {COLUMNS} FROM knowledge.documents AS note
        JOIN knowledge.passages AS p ON (p.user_id, p.edition) = (note.user_id, note.id)
        WHERE note.user_id = $1 AND note.about && $3 AND {IS_KNOWN}
        ORDER BY note.published_at DESC LIMIT {PINNED_NOTES}
        """,
        *(user, as_of, tags),
    )
    return [Candidate(*row) for row in rows]


async def documents(pool: Pool, user: str, editions: Collection[str]) -> dict[str, asyncpg.Record]:
    rows = await pool.fetch(
        "SELECT * FROM knowledge.documents_v1 WHERE user_id = $1 AND edition = ANY($2)",
        user,
        editions,
    )
    return {row["edition"]: row for row in rows}


@asynccontextmanager
async def using_indexes(pool: Pool) -> AsyncIterator[Connection]:
    """Under a LIMIT, the planner bets that a scan will find enough matches early."""
    async with pool.acquire() as connection, connection.transaction():
        await connection.execute("SET LOCAL enable_seqscan = off")
        yield connection
