"""Preference data: a person's answers, each with the prompt that led to its card."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Literal

from pydantic import AwareDatetime

from crosspoll_events.envelope import Event, Firing, Retention
from crosspoll_events.model import Model

BATCHES = "batches"
"""The kind of document that a batch is stored as: a ZIP of its files and their manifest."""
MANIFEST = "manifest.json"

BatchFileName = Literal[
    "dpo.jsonl",
    "dpo-conversational.jsonl",
    "dpo-openai.jsonl",
    "kto.jsonl",
    "kto-conversational.jsonl",
]


class CardPrompt(Model):
    """The situation from which a card was made, as the twin is told it."""

    key: str
    """Cards that came from one call of the twin, or from one frame's rules, share it."""
    instructions: str
    context: str
    shareable_context: str | None = None
    """What may be handed on instead, if some sources were local-only. Empty: not even the card."""
    local_only: tuple[str, ...] = ()
    """The sources that were local-only at the time."""
    about: str = ""
    """The reference, in the context, of what the card concerned."""


class PromptKept(Event):
    """An answer's prompt, which would otherwise expire long before the answer does."""

    retention = Retention.FEEDBACK

    feedback_id: str
    """The `feedback_recorded` event."""
    number: int
    """Counts the user's answers. The parts of a merged card share one."""
    prompt: CardPrompt


class BatchOptions(Model):
    files: tuple[BatchFileName, ...] = ()
    """With none named, all of them."""
    similar: bool = True
    """Whether to pair across similar contexts."""
    paired_in_kto: bool = False
    """Whether KTO also gets the answers that are in a pair."""
    with_local_only: bool = False
    """Whether to include what came from local-only sources."""
    twin_form: bool = False
    """The twin's own instructions and JSON answers, in place of the cards' words."""


class BatchRequested(Event):
    """The person wants all the preference data that is retained."""

    retention = Retention.CONTEXT

    batch_id: str
    options: BatchOptions = BatchOptions()


class BatchCut(Event):
    """The answers in this range belong to this scheduled batch, and to no other."""

    retention = Retention.FEEDBACK

    batch_id: str
    after: int
    through: int


class BatchFile(Model):
    name: str
    lines: int
    sha256: str


class BatchManifest(Model):
    id: str
    made_at: AwareDatetime
    scheduled: bool
    options: BatchOptions
    answers: int
    """How many it covers."""
    edit_pairs: int
    same_prompt_pairs: int
    similar_context_pairs: int
    desirable: int
    """KTO's lines with the label true."""
    undesirable: int
    withheld: int
    """Answers that were left out, because they may draw on a local-only source."""
    oldest: AwareDatetime
    """The time of its oldest answer. It is deleted when that answer is."""
    files: tuple[BatchFile, ...]


class BatchWritten(Event):
    """It is in the object store."""

    retention = Retention.FEEDBACK

    manifest: BatchManifest
    document: str
    """Its hash."""
    local_only: tuple[str, ...] = ()
    """The sources that were local-only at the time."""


class ExporterWoke(Firing):
    """A batch, or the twin's training, is due."""

    retention = Retention.CONTEXT


def predates_a_restriction(
    made_at: datetime, kept_local: Collection[str], local_only: Mapping[str, datetime]
) -> bool:
    """Whether something may draw on a source that became local-only after it was made.

    `local_only` holds when each source that is now local-only was first added.
    """
    return any(added <= made_at for source, added in local_only.items() if source not in kept_local)
