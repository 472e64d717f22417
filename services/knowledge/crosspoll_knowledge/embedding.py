"""Turns texts into vectors."""

from functools import partial
from typing import TYPE_CHECKING

from crosspoll_common.errors import Problem
from crosspoll_events.embeddings import Embedding, Embeddings, TextsToEmbed
from crosspoll_knowledge.models import (
    LOAD_PATIENCE_SECONDS,
    LONGEST_TEXT,
    MOST_TEXTS,
    LazyModel,
    pretrained,
)

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer


class Embedder:
    def __init__(self, name: str, patience: float = LOAD_PATIENCE_SECONDS) -> None:
        self._model = LazyModel(name, partial(pretrained, _load), patience)

    async def embed(self, request: TextsToEmbed) -> Embeddings:
        if len(request.texts) > MOST_TEXTS:
            raise Problem(f"At most {MOST_TEXTS} texts can be embedded at once.")
        texts = [text[:LONGEST_TEXT] for text in request.texts]
        return Embeddings(embeddings=tuple(await self._model.run(self._encode, texts, len)))

    def _encode(self, model: "SentenceTransformer", texts: list[str]) -> list[Embedding]:
        vectors = model.encode(texts, show_progress_bar=False)
        return [Embedding.of(self._model.name, vector.tolist()) for vector in vectors]


def _load(name: str, local_files_only: bool = False) -> "SentenceTransformer":
    from sentence_transformers import SentenceTransformer  # Seconds, and hundreds of megabytes.

    return SentenceTransformer(name, device="cpu", local_files_only=local_files_only)
