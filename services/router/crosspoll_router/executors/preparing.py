"""Hands over the draft and the notes that came with a card. Research is in `homework.py`."""

from pydantic import ConfigDict, Field

from crosspoll_common.errors import Problem
from crosspoll_router.executors import Arguments, Done, Executor, Occasion


class Preparation(Arguments):
    model_config = ConfigDict(extra="ignore")

    query: str = ""
    """What it is about."""
    draft: str = ""
    notes: list[str] = Field(default_factory=list)


async def prepare(wanted: Preparation, _: Occasion) -> Done:
    if not (wanted.draft or wanted.notes):
        about = f" about {wanted.query}" if wanted.query else ""
        raise Problem(f"Nothing is at hand{about}. `crosspoll ask` looks things up.")
    return Done("\n".join(filter(None, (wanted.draft, *(f"- {note}" for note in wanted.notes)))))


PREPARE = Executor("Hands over a draft, or notes.", Preparation, prepare, safe_to_repeat=True)
