"""What a learned document weighs, and the worker that chooses which are to go."""

from collections.abc import Sequence
from typing import NamedTuple

import asyncpg

from crosspoll_common import clock
from crosspoll_common.database import Pool
from crosspoll_common.failures import describe
from crosspoll_events.knowledge import DocumentIndexed, EvictionsChosen
from crosspoll_knowledge.holdings import half_lives_since, settings_of
from crosspoll_knowledge.room import Turn

EXPIRES_AFTER_HALF_LIVES = 7
"""Its freshness is then under 0.01, so it is stale by any setting."""
MOST_A_TURN = 1_000

# What the log and Postgres take together. `make bench` compares these with the real sizes.
COPIES_OF_THE_TEXT = 4
"""The offer, the passages in the log, their rows, and the index of their words."""
BYTES_A_DIMENSION = 8
"""In the log, in the row and in the index."""
BYTES_A_PASSAGE = 900
BYTES_A_DOCUMENT = 3_000
USUAL_WIDTH = 384


class Weighed(NamedTuple):
    edition: str
    footprint: int
    expired: bool


def footprint(document: DocumentIndexed, width: int | None) -> int:
    passage = BYTES_A_PASSAGE + BYTES_A_DIMENSION * (width or USUAL_WIDTH)
    return BYTES_A_DOCUMENT + COPIES_OF_THE_TEXT * document.size + document.passages * passage


async def choose_evictions(pool: Pool, user: str, turn: Turn) -> EvictionsChosen:
    try:
        return chosen_from(await _weighed(pool, user), turn)
    except (asyncpg.PostgresError, OSError) as error:
        if not turn.cleaning:  # Only a run must end. The limit is tried until it holds.
            raise
        problem = f"The store could not be read ({describe(error)}). Check Postgres."
        return EvictionsChosen(turn_id=turn.origin.id, problem=problem)


def chosen_from(held: Sequence[Weighed], turn: Turn) -> EvictionsChosen:
    """`held` has the least recently used first."""
    expired = [each for each in held if each.expired and turn.cleaning]
    rest = [each for each in held if not (each.expired and turn.cleaning)]
    left, unused = sum(each.footprint for each in rest), []
    for each in rest:
        if turn.down_to is None or left <= turn.down_to:
            break
        unused.append(each)
        left -= each.footprint
    put_off = [*expired, *unused][MOST_A_TURN:]
    return EvictionsChosen(
        turn_id=turn.origin.id,
        expired=tuple(each.edition for each in expired[:MOST_A_TURN]),
        unused=tuple(each.edition for each in unused[: max(0, MOST_A_TURN - len(expired))]),
        footprint=left + sum(each.footprint for each in put_off),
        more=bool(put_off),
    )


async def _weighed(pool: Pool, user: str) -> list[Weighed]:
    touched = "greatest(held_since, fresh_since, used_at)"
    age = half_lives_since(touched, await settings_of(pool, user), now="$2")
    rows = await pool.fetch(
        f"""
        SELECT edition, footprint, {age} > {EXPIRES_AFTER_HALF_LIVES} FROM knowledge.documents_v1
        WHERE user_id = $1 AND origin = 'learned' ORDER BY greatest(held_since, used_at), edition
        """,
        *(user, clock.now()),
    )
    return [Weighed(*row) for row in rows]
