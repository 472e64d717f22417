"""Answers a look-up from the messages that are retained."""

import asyncio

from crosspoll_collector.conversation.search import Heard, search
from crosspoll_common.database import Pool
from crosspoll_events.evidence import EvidenceWanted, Found
from crosspoll_events.observations import Message

_MESSAGES = """
    SELECT message::text, (state -> 'local_only')::jsonb ? source.key AS local_only
    FROM collector.states,
         json_each(state -> 'sources') AS source,
         json_array_elements(source.value -> 'messages') AS message
    WHERE user_id = $1
"""


async def recall(postgres: Pool, wanted: EvidenceWanted) -> Found:
    rows = await postgres.fetch(_MESSAGES, wanted.user)
    heard = [Heard(Message.model_validate_json(row["message"]), row["local_only"]) for row in rows]
    return await asyncio.to_thread(search, heard, wanted) if heard else Found()
