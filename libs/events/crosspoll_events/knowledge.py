"""A person's documents and notes."""

from pydantic import AwareDatetime

from crosspoll_events.envelope import Event, Retention


class NoteKept(Event):
    """The person wrote a line after a meeting. The knowledge store keeps it as a document."""

    retention = Retention.FOREVER

    document_id: str
    title: str
    text: str
    written_at: AwareDatetime
    about: tuple[str, ...] = ()
    """The meeting's `series:ID`, and a `person:` for each guest's address and name."""
    local_only: bool = False

    @property
    def part_of(self) -> str:
        return f"document:{self.document_id}"
