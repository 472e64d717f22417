"""Keeps the shortest input for each way in which a target fails."""

import traceback
from pathlib import Path


def keep(folder, target, kind, content):
    path = folder / f"{target.name}.{kind}"
    if not path.exists() or len(content) < path.stat().st_size:
        path.write_bytes(content)


def attempt(folder, target, content):
    try:
        target.takes(content)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        place = ([frame for frame in frames if "/crosspoll_" in frame.filename] or frames)[-1]
        kind = f"{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
        keep(folder, target, kind, content)
