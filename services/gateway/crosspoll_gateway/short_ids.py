"""Finding a thing by the start of its id, which is all that a list shows and a person types."""

import re
from collections.abc import Sequence
from typing import TypeVar

from fastapi import HTTPException

T = TypeVar("T")

_ID_OR_ITS_START = re.compile(r"[0-9a-z-]{4,}")


def start_in(typed: str) -> str:
    """Empty if it is too short to go by, or no id could start so."""
    start = typed.strip().lower()
    return start if _ID_OR_ITS_START.fullmatch(start) else ""


def the_one(found: Sequence[T], things: str, if_none: str) -> T:
    if not found:
        raise HTTPException(404, if_none)
    if len(found) > 1:
        raise HTTPException(409, f"Several {things} start like that. Give more of the id.")
    return found[0]
