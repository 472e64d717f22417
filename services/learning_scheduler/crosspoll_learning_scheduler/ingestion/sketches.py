"""Knows a copy of a text, such as one wire story on several sites, by a small sample of it."""

import re
from collections.abc import Iterable
from hashlib import blake2b
from heapq import nsmallest

from crosspoll_common.prose import IDEOGRAPHS

Sketch = tuple[int, ...]

SIZE = 64
RUN_OF_WORDS = 5
SHARE_OF_A_COPY = 0.7
LEAST_COMPARED = 8

_WORD = re.compile(rf"[{IDEOGRAPHS}]|[^\W{IDEOGRAPHS}]+")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def sketch_of(text: str) -> Sketch:
    """The least hashes of its runs of words, in order. Two texts pick the same shared runs."""
    words = words_of(text)
    starts = range(max(1, len(words) - RUN_OF_WORDS + 1))
    return tuple(nsmallest(SIZE, {_hash(words[at : at + RUN_OF_WORDS]) for at in starts}))


def is_copy(new: Sketch, earlier: Iterable[Sketch]) -> bool:
    """Whether most of it is in one of them. A version that adds much is no copy."""
    ours = set(new)
    return any(_is_within(new, old) for old in earlier if not ours.isdisjoint(old))


def _is_within(new: Sketch, old: Sketch) -> bool:
    # Past its last hash, a full sketch says nothing of what its text has.
    compared = {each for each in new if len(old) < SIZE or each <= old[-1]}
    is_enough = len(compared) >= min(LEAST_COMPARED, len(new))
    return is_enough and len(compared.intersection(old)) >= SHARE_OF_A_COPY * len(compared)


def _hash(words: list[str]) -> int:
    """Of 31 bits, to fit a Postgres integer."""
    return int.from_bytes(blake2b(" ".join(words).encode(), digest_size=4).digest()) >> 1
