from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from crosspoll_common.lookups import serve
from crosspoll_common.resources import Resources
from crosspoll_common.service import Service
from crosspoll_events.embeddings import EMBED_SUBJECT, TextsToEmbed
from crosspoll_knowledge.embedding import Embedder
from crosspoll_knowledge.rules import RULES, KnowledgeState


@asynccontextmanager
async def service(resources: Resources) -> AsyncIterator[Service[KnowledgeState]]:
    embed = Embedder(resources.config.embedding_model).embed
    yield Service(
        RULES, background=partial(serve, resources.log.nats, EMBED_SUBJECT, TextsToEmbed, embed)
    )
