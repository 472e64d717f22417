"""The older storage: a file of lines for each session, and an index."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from crosspoll_collector.connectors.openclaw.turns import (
    UNSEEN,
    Entry,
    Findings,
    Scope,
    entry_from,
    mapping,
    messages_in,
)
from crosspoll_collector.readers import MAX_BYTES

TAIL_BYTES = 8 * 2**20


def read(folder: Path, scope: Scope, found: Findings) -> None:
    index = _index(folder / "sessions.json")
    if index is None and any(folder.glob("*.jsonl")):
        found.warnings.add(
            "Transcripts were skipped, since no readable sessions.json says whose they are."
        )
    for key, session in sorted((index or {}).items()):
        if found.admits(scope, key, mapping(session).get("chatType")) and (
            path := _transcript(folder, mapping(session))
        ):
            found.messages += messages_in(_latest_first(path), key, scope)


def _index(path: Path) -> Entry | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return entry_from(file.read(MAX_BYTES))


def _transcript(folder: Path, session: Entry) -> Path | None:
    """The index may have been written in a container, so only the file's name is believed."""
    names = (str(session.get("sessionFile")), f"{session.get('sessionId')}.jsonl")
    paths = (folder / Path(name).name for name in names)
    return next((path for path in paths if path.suffix == ".jsonl" and path.is_file()), None)


def _latest_first(path: Path) -> Iterator[Entry]:
    with path.open("rb") as file:
        skipped = file.seek(max(0, file.seek(0, os.SEEK_END) - TAIL_BYTES))
        lines = file.read(TAIL_BYTES).splitlines()
    yield from live_branch([entry_from(line) or UNSEEN for line in lines if line.strip()])
    if skipped:
        yield UNSEEN


def live_branch(entries: Sequence[Entry]) -> Iterator[Entry]:
    """From the last entry back through its parents. An edit or a retry abandons the others."""
    positions = {str(entry["id"]): at for at, entry in enumerate(entries) if entry.get("id")}
    position = len(entries) - 1
    while position >= 0:
        yield entries[position]
        parent = positions.get(str(entries[position].get("parentId")), position)
        position = min(parent, position - 1)
