"""pgvector: the extension, indexes for the model in use, and the passages nearest to a query.

None of it is in a migration. The width of an index is the model's, a rebuild is quicker without
it, and a role that may not create the extension must still be able to run the service.
"""

from datetime import datetime

import asyncpg

from crosspoll_common.database import Pool, exclusively
from crosspoll_common.errors import Problem
from crosspoll_events.embeddings import Embedding
from crosspoll_events.knowledge import DocumentOrigin
from crosspoll_knowledge.passages import (
    CANDIDATES,
    COLUMNS,
    IS_KNOWN,
    Candidate,
    Shelf,
    using_indexes,
)
from crosspoll_knowledge.projection import dimensions_of

COMPARED_ONE_BY_ONE = 2_000
"""Up to this many passages on a shelf, that is quick, and misses nothing."""


async def nearest(
    pool: Pool, shelf: Shelf, query: Embedding, as_of: datetime | None
) -> list[Candidate]:
    await _ensure_extension(pool)
    vector = dimensions_of(query)
    width = len(vector)
    # Adding zero hides the order from the index, which holds everybody's passages.
    exactly = "+ 0" if shelf.size <= COMPARED_ONE_BY_ONE else ""
    async with using_indexes(pool) as connection:
        await connection.execute(
            "SET LOCAL hnsw.iterative_scan = strict_order; SET LOCAL hnsw.ef_search = 100"
        )
        rows = await connection.fetch(
            f"""
            SELECT {COLUMNS} FROM knowledge.passages AS p
            WHERE user_id = $1 AND origin = '{shelf.origin}' AND model = $3
              AND cardinality(vector) = {width} AND {IS_KNOWN}
            ORDER BY (vector::halfvec({width}) <=> $4::integer[]::halfvec({width})) {exactly}
            LIMIT {CANDIDATES}
            """,
            *(shelf.user, as_of, query.model, vector),
        )
    return [Candidate(*row) for row in rows]


async def ensure_index(pool: Pool, model: str, origin: DocumentOrigin) -> None:
    """Once there are enough passages to need one. Writing and searching go on meanwhile."""
    width = await pool.fetchval(
        """
        SELECT cardinality(vector) FROM knowledge.passages WHERE model = $1 AND origin = $2
        OFFSET $3 LIMIT 1
        """,
        *(model, origin, COMPARED_ONE_BY_ONE),
    )
    name = f"passages_nearest_{origin}_{width}"
    is_valid = f"SELECT indisvalid FROM pg_index WHERE indexrelid = to_regclass('knowledge.{name}')"
    if not width or await pool.fetchval(is_valid):
        return
    await _ensure_extension(pool)
    async with exclusively(pool, "the indexing of vectors") as connection:
        if await connection.fetchval(is_valid):
            return
        await connection.execute(f"DROP INDEX IF EXISTS knowledge.{name}")  # It was interrupted.
        await connection.execute(
            f"""
            CREATE INDEX CONCURRENTLY {name} ON knowledge.passages
            USING hnsw ((vector::halfvec({width})) halfvec_cosine_ops)
            WHERE origin = '{origin}' AND cardinality(vector) = {width}
            """
        )
        await connection.execute("ANALYZE knowledge.passages")


async def _ensure_extension(pool: Pool) -> None:
    if await pool.fetchval("SELECT to_regtype('halfvec') IS NOT NULL"):
        return
    try:
        # In a service's schema, it would go when a rebuild replaces that.
        await pool.execute("CREATE EXTENSION vector SCHEMA public")
    except asyncpg.PostgresError:
        if not await pool.fetchval("SELECT to_regtype('halfvec') IS NOT NULL"):
            raise Problem(
                "Postgres lacks pgvector 0.8. Have its administrator run `CREATE EXTENSION vector`."
            ) from None
