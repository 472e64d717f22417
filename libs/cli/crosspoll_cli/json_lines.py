"""Reads JSON lines as they come: in batches from a file, and one by one from a slow pipe."""

import json
from collections.abc import Iterator
from io import BufferedIOBase
from typing import Any

from crosspoll_collector.readers.encoding import decode, narrow
from crosspoll_common.errors import Problem

CHUNK_BYTES = 2**15
MOST_LINE_BYTES = 2**21
MOST_WIDE_BYTES = 2**26

Numbered = tuple[int, dict[str, Any]]


def batches(file: BufferedIOBase) -> Iterator[list[Numbered]]:
    """Objects with their line numbers. Those before a bad line are given before it is refused."""
    number = 0
    for chunk in _whole_lines(file):
        batch: list[Numbered] = []
        for line in decode(narrow(chunk)).removesuffix("\n").split("\n"):
            number += 1
            if not line.strip():
                continue
            if (value := _object_in(line)) is None:
                yield batch
                raise Problem(f'Line {number} is not one JSON object, such as {{"text": "..."}}.')
            batch.append((number, value))
        yield batch


def _whole_lines(file: BufferedIOBase) -> Iterator[bytes]:
    held = file.read1(CHUNK_BYTES)
    if b"\0" in held[:4]:  # UTF-16, which cannot be cut at a newline's byte.
        if len(held := held + file.read(MOST_WIDE_BYTES)) > MOST_WIDE_BYTES:
            raise Problem(
                f"That is over {MOST_WIDE_BYTES // 2**20} MB of UTF-16. Save it as UTF-8."
            )
        held = narrow(held)
    while True:
        if len(held) > MOST_LINE_BYTES and held.find(b"\n", 0, MOST_LINE_BYTES + 1) < 0:
            raise Problem(f"A line is over {MOST_LINE_BYTES // 2**20} MB. Put one object on each.")
        if end := held.rfind(b"\n") + 1:
            yield held[:end]
        held = held[end:]
        if not (more := file.read1(CHUNK_BYTES)):
            break
        held += more
    yield held


def _object_in(line: str) -> dict[str, Any] | None:
    try:
        value = json.loads(line)
        # Half of a surrogate pair is valid JSON, but no text.
        whole = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError):
        return None
    return whole if isinstance(whole, dict) else None
