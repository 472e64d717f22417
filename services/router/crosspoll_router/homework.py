"""The answers that reach beyond the card: one opens a case, and one keeps a note."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from pydantic import ValidationError

from crosspoll_events.actions import ActionConcluded
from crosspoll_events.cases import BriefRequested, BriefTopic
from crosspoll_events.envelope import Event, derived_id
from crosspoll_events.evidence import Evidence
from crosspoll_events.knowledge import NoteKept
from crosspoll_events.predictions import Prediction
from crosspoll_events.preparation import Homework, NoteOffer
from crosspoll_router import acting
from crosspoll_router.composing import compose
from crosspoll_router.state import Card, RouterState
from crosspoll_router.wording import one_line

LONGEST_QUERY = 1_000
MOST_TAGS = 64
MOST_HELD = 20
LOOKING = "You asked for a brief, which comes as a card of its own."
KEPT = "Your note is kept, and will be quoted before the next one."
NOT_KEPT = "No note was kept, since none was written."


def accept(state: RouterState, card: Card, agreed_at: datetime) -> Iterator[Event]:
    """What came ready with the card is handed over. Anything else to prepare is researched."""
    whole = compose(card.id, card.predictions)
    payload = whole.action.payload
    asks = bool(payload.get("query") or payload.get("homework"))
    is_ready = bool(payload.get("draft") or (payload.get("notes") and not asks))
    if whole.action.type != "prepare" or is_ready:
        yield from acting.start(state, card, agreed_at)
    else:
        yield ActionConcluded(card_id=card.id, outcome="done", report=LOOKING)
    if whole.action.type == "prepare" and (asks or not is_ready):
        topic = _topic(whole, card.predictions, acting.reports_to(state, card))
        yield BriefRequested(case_id=derived_id("case", card.id), brief=topic)


def keep_note(card: Card, text: str | None, written_at: datetime) -> Iterator[Event]:
    if not (line := one_line(text or "")):
        yield ActionConcluded(card_id=card.id, outcome="failed", report=NOT_KEPT)
        return
    lead = card.predictions[0]
    offer = NoteOffer.model_validate(lead.action.payload)
    yield NoteKept(
        document_id=derived_id("note", card.id),
        title=offer.title,
        text=line,
        written_at=written_at,
        about=offer.about,
        local_only=lead.local_only,
    )
    yield ActionConcluded(card_id=card.id, outcome="done", report=KEPT)


def _topic(whole: Prediction, parts: tuple[Prediction, ...], report_to: str) -> BriefTopic:
    offers = [(part, _homework(part)) for part in parts if part.action.type == "prepare"]
    query = "; ".join(dict.fromkeys(work.query for _, work in offers if work.query))
    held = dict.fromkeys(
        each.model_copy(update={"local_only": each.local_only or part.local_only})
        for part, work in offers
        for each in work.held
    )
    return BriefTopic(
        card_id=whole.id,
        title=whole.title,
        query=one_line(query or whole.prediction)[:LONGEST_QUERY],
        about=tuple(dict.fromkeys(tag for _, work in offers for tag in work.about))[:MOST_TAGS],
        held=tuple(sorted(held, key=lambda each: each.kind != "note"))[:MOST_HELD],
        public=bool(query) and all(work.public for _, work in offers if work.query),
        # A part that only brings evidence gives nothing away in the title or the query.
        local_only=whole.local_only or any(part.local_only for part, work in offers if work.query),
        report_to=report_to,
    )


def _homework(part: Prediction) -> Homework:
    """A payload can hold anything, and a plugin's words may not pass for the person's own."""
    payload = part.action.payload
    if part.rule != "plugin":
        with suppress(ValidationError):
            return Homework.model_validate(payload.get("homework"))
    query, notes = payload.get("query"), payload.get("notes")
    return Homework(
        query=query if isinstance(query, str) else "",
        held=tuple(
            Evidence(
                kind="document",
                title=f"With the card “{part.title}”",
                text=note,
                held_since=part.timestamp,
                pinned=True,
            )
            for note in (notes if isinstance(notes, list) else ())
            if isinstance(note, str) and note.strip()
        ),
    )
