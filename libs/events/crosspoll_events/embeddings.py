"""The meaning of a text as a vector, and the look-up that the knowledge service answers."""

import math
from array import array
from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import Self

from crosspoll_events.model import Model

EMBED_SUBJECT = "crosspoll.lookups.embed"


class Embedding(Model):
    model: str
    vector: str
    """One signed byte for each dimension, in base64. Only the direction is kept."""

    @classmethod
    def of(cls, model: str, values: Sequence[float]) -> Self:
        scale = 127 / (max(map(abs, values)) or 1)
        packed = array("b", (round(value * scale) for value in values))
        return cls(model=model, vector=b64encode(packed).decode())

    def cosine(self, other: "Embedding") -> float | None:
        """None if they are from different models, and so cannot be compared."""
        ours, theirs = (array("b", b64decode(each.vector)) for each in (self, other))
        lengths = math.hypot(*ours) * math.hypot(*theirs)
        if self.model != other.model or len(ours) != len(theirs) or not lengths:
            return None
        return sum(a * b for a, b in zip(ours, theirs, strict=True)) / lengths


class TextsToEmbed(Model):
    texts: tuple[str, ...]


class Embeddings(Model):
    embeddings: tuple[Embedding, ...]
