"""Turns texts into vectors."""

import asyncio
import os
from typing import TYPE_CHECKING

from crosspoll_common.errors import Problem
from crosspoll_events.embeddings import Embedding, Embeddings, TextsToEmbed
from crosspoll_knowledge.models import LazyModel

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

MOST_TEXTS = 256
LONGEST_TEXT = 4_000


class Embedder:
    def __init__(self, name: str) -> None:
        self._model = LazyModel(name, _load)
        self._turn = asyncio.Lock()  # A tokenizer cannot be shared between threads.

    async def embed(self, request: TextsToEmbed) -> Embeddings:
        if len(request.texts) > MOST_TEXTS:
            raise Problem(f"At most {MOST_TEXTS} texts can be embedded at once.")
        model, texts = await self._model.get(), [text[:LONGEST_TEXT] for text in request.texts]
        async with self._turn:
            vectors = await asyncio.to_thread(model.encode, texts, show_progress_bar=False)
        return Embeddings(
            embeddings=tuple(Embedding.of(self._model.name, vector.tolist()) for vector in vectors)
        )


def _load(name: str) -> "SentenceTransformer":
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from sentence_transformers import SentenceTransformer  # Seconds, and hundreds of megabytes.

    try:  # A copy that is already here needs no word with the hub.
        return SentenceTransformer(name, device="cpu", local_files_only=True)
    except OSError:
        return SentenceTransformer(name, device="cpu")
