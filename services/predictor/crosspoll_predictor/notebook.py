"""The notes that were kept after meetings, and which of them bears on a coming one."""

from collections.abc import Iterator

from pydantic import BaseModel, Field

from crosspoll_events.evidence import Evidence
from crosspoll_events.frames import ContextFrame, Recollection
from crosspoll_events.knowledge import NoteKept
from crosspoll_events.preparation import about
from crosspoll_events.settings import Settings
from crosspoll_predictor.builtin.meetings import meetings_in

MOST_NOTES = 200
LONGEST_NOTE = 500
"""The knowledge store has every note whole, and a brief looks there too."""


class Notebook(BaseModel):
    notes: dict[str, NoteKept] = Field(default_factory=dict)
    """By document, oldest first."""

    def keep(self, note: NoteKept) -> None:
        text = note.text
        if len(text) > LONGEST_NOTE:
            text = text[:LONGEST_NOTE].rsplit(" ", 1)[0]
        self.notes[note.document_id] = note.model_copy(update={"text": text})
        if len(self.notes) > MOST_NOTES:
            del self.notes[next(iter(self.notes))]

    @property
    def has_local_only(self) -> bool:
        return any(note.local_only for note in self.notes.values())

    def recollections(
        self, frame: ContextFrame, settings: Settings, *, shareable: bool
    ) -> Iterator[Recollection]:
        """For each meeting, its series' latest note, and any later one with one of its people."""
        notes = [note for note in self.notes.values() if not (shareable and note.local_only)]
        latest = {tag: place for place, note in enumerate(notes) for tag in note.about}
        for meeting in meetings_in(frame) if latest else ():
            tags = about(meeting, settings.email)
            if places := [latest[tag] for tag in tags if tag in latest]:
                for place in dict.fromkeys((latest.get(tags[0], max(places)), max(places))):
                    yield Recollection(meeting_id=meeting.id, note=_as_evidence(notes[place]))


def _as_evidence(note: NoteKept) -> Evidence:
    return Evidence(
        kind="note",
        title=note.title,
        text=note.text,
        document_id=note.document_id,
        published_at=note.written_at,
        held_since=note.written_at,
        local_only=note.local_only,
        pinned=True,
    )
