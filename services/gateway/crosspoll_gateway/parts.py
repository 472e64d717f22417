"""Where in the log the things that a person can delete are."""

from collections import OrderedDict, defaultdict
from collections.abc import AsyncIterator, Collection
from contextlib import suppress
from dataclasses import dataclass, field

from crosspoll_common.log import EventLog
from crosspoll_common.records import Record
from crosspoll_events import EVENT_TYPES
from crosspoll_events.envelope import Event, UnreadableEvent
from crosspoll_events.subjects import event_filter

PEOPLE_REMEMBERED = 64


@dataclass
class Parts:
    """One person's. A sweep reads only what has been logged since the last."""

    user: str
    through: int = 0
    sequences: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))

    async def catch_up(self, log: EventLog) -> int:
        """Returns how many bytes that took."""
        end, bytes_read = await log.last_sequence(), 0
        async for record, data in events(log, filters("part_of", self.user), self.through, end):
            self.sequences[data.part_of].add(record.sequence)
            bytes_read += len(record.body)
        self.through = end
        return bytes_read

    async def erase(self, log: EventLog, part: str, before: int) -> None:
        for sequence in sorted(each for each in self.sequences.get(part, ()) if each < before):
            # A log that was put back from a disk's snapshot has given the place to another event.
            if (record := await log.at(sequence)) and self._is_of(record, part):
                await log.erase(sequence)
            self.sequences[part].remove(sequence)
        if not self.sequences.get(part):
            self.sequences.pop(part, None)

    def _is_of(self, record: Record, part: str) -> bool:
        with suppress(UnreadableEvent):
            return record.user == self.user and record.event().data.part_of == part
        return False


class Index:
    """Of those who last deleted something. It is only in memory."""

    def __init__(self) -> None:
        self._people: OrderedDict[str, Parts] = OrderedDict()

    def of(self, user: str) -> Parts:
        self._people[user] = parts = self._people.pop(user, None) or Parts(user)
        if len(self._people) > PEOPLE_REMEMBERED:
            self._people.popitem(last=False)
        return parts


def filters(quality: str, user: str | None = None, but: Collection[type[Event]] = ()) -> list[str]:
    """For the types of event that override that property."""
    return [
        event_filter(user=user, type_name=name)
        for name, kind in EVENT_TYPES.items()
        if getattr(kind, quality) is not getattr(Event, quality) and kind not in but
    ]


async def events(
    log: EventLog, subjects: list[str], after: int, through: int
) -> AsyncIterator[tuple[Record, Event]]:
    async for records in log.read(subjects, after, through):
        for record in records:
            with suppress(UnreadableEvent):
                yield record, record.event().data
