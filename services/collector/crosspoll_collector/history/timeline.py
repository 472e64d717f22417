"""Google's location history, in any of its exports, as a list of visits."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta

from crosspoll_collector.history.formats import is_timeline, is_zip, looks_like, refuse_other_kinds
from crosspoll_collector.history.json_items import Items
from crosspoll_collector.history.limits import MAX_BYTES, MAX_ENTRIES, too_large
from crosspoll_collector.history.segments import FAULTS, FrequentPlace, Position, findings_in
from crosspoll_collector.history.takeout import unpack
from crosspoll_collector.readers.encoding import decode, narrow
from crosspoll_collector.readers.text import quoted
from crosspoll_collector.whereabouts.geometry import is_within
from crosspoll_collector.whereabouts.stays import RADIUS_M, stays_in
from crosspoll_common.errors import Problem
from crosspoll_events.observations import Visit

_SEAM = timedelta(minutes=1)
_MAX_FREQUENT_PLACES = 100
_HOPELESS = 50_000
"""So many entries with nothing in them make it some other kind of JSON."""


@dataclass(frozen=True)
class Timeline:
    visits: tuple[Visit, ...]
    """In time order, and never overlapping."""
    warnings: tuple[str, ...] = ()


@dataclass
class _Export:
    visits: list[Visit] = field(default_factory=list)
    positions: list[Position] = field(default_factory=list)
    places: list[FrequentPlace] = field(default_factory=list)
    entries: int = 0
    skipped: int = 0
    first_skipped: str = ""

    def read(self, content: bytes, name: str) -> None:
        items = Items(decode(narrow(content)))
        within = f" of {quoted(name)}" if name else ""
        try:
            for entry in items:
                if not self._take(entry) and not self.first_skipped:
                    self.first_skipped = f"line {items.line}{within}: {quoted(str(entry))}"
                if self.entries == _HOPELESS and not (name or self.visits or self.positions):
                    raise self.nothing_found()
        except json.JSONDecodeError as error:
            raise Problem(
                f"The JSON is damaged or cut short at line {items.line}{within} "
                f"({error.msg.removesuffix(' at')}). Export it again, and import it as it is."
            ) from error
        except (RecursionError, ValueError) as error:
            raise looks_like("JSON with nesting or numbers that no Timeline has") from error

    def _take(self, entry: object) -> bool:
        self.entries += 1
        if max(self.entries, len(self.positions)) > MAX_ENTRIES:
            raise Problem(
                f"The export has more than {MAX_ENTRIES:,} entries. Import a shorter range of "
                "dates, or only the files in its Semantic Location History folder."
            )
        try:
            for finding in findings_in(entry):
                match finding:
                    case Position():
                        self.positions.append(finding)
                    case Visit():
                        self.visits.append(finding)
                    case FrequentPlace() if len(self.places) < _MAX_FREQUENT_PLACES:
                        self.places.append(finding)
        except FAULTS:
            self.skipped += 1
            return False
        return True

    def stays(self) -> Iterator[Visit]:
        """Google found its visits in these same positions, so they add only earlier and later."""
        first = min((visit.start.timestamp() for visit in self.visits), default=0)
        last = max((visit.end.timestamp() for visit in self.visits), default=0)
        self.positions.sort()
        yield from stays_in(p.fix() for p in self.positions if p.epoch < first)
        yield from stays_in(p.fix() for p in self.positions if p.epoch > last)

    def labelled(self, visit: Visit) -> Visit:
        for place in () if visit.label else self.places:
            if is_within(place.point, visit.point, RADIUS_M):
                return visit.model_copy(update={"label": place.label})
        return visit

    def nothing_found(self) -> Problem:
        if self.positions:
            return Problem("The export shows no stay at any place. Export a longer range of dates.")
        unreadable = f" (an entry cannot be read at {self.first_skipped})" if self.skipped else ""
        return looks_like(
            f"JSON with no Google Timeline visits or positions in it{unreadable}",
            "Import the Timeline that your phone exports, or Takeout's location history.",
        )


def read_timeline(content: bytes) -> Timeline:
    if len(content) > MAX_BYTES:
        raise too_large(MAX_BYTES)
    refuse_other_kinds(content)
    if not is_timeline(content):
        raise looks_like("text or a table", "A Google Timeline export is a JSON or zip file.")
    files, left_out = unpack(content) if is_zip(content) else ({"": content}, [])
    if not files:
        raise too_large(MAX_BYTES)
    export = _Export()
    for name, document in files.items():
        export.read(document, name)
    visits = _in_sequence(map(export.labelled, [*export.visits, *export.stays()]))
    if not visits:
        raise export.nothing_found()
    warnings = [
        f"Left out {quoted(name)}: the archive unpacks to more than {MAX_BYTES // 2**20} MB."
        for name in left_out
    ]
    if export.skipped:
        warnings.append(
            f"Skipped {export.skipped:,} of {export.entries:,} entries with no usable time or "
            f"position. The first ends at {export.first_skipped}."
        )
    return Timeline(tuple(visits), tuple(warnings))


def _in_sequence(visits: Iterable[Visit]) -> list[Visit]:
    """Exports repeat a visit, cut one in two, and list a shop inside the visit to its mall."""
    sequence: list[Visit] = []
    for visit in sorted(visits, key=lambda visit: (visit.start, visit.start - visit.end)):
        last = sequence[-1] if sequence else None
        if not last or visit.start > last.end + _SEAM:
            sequence.append(visit)
        elif visit.end <= last.end:
            continue
        elif visit.label == last.label and is_within(visit.point, last.point, RADIUS_M):
            sequence[-1] = last.model_copy(update={"end": visit.end})
        else:
            sequence.append(visit.model_copy(update={"start": max(visit.start, last.end)}))
    return sequence
