"""What is kept of a person's recent past: a bounded list of what happened when."""

from base64 import b64decode, b64encode
from datetime import tzinfo
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from crosspoll_events.activities import Activity, ActivityKind
from crosspoll_predictor.routines.units import DAY, HOUR, MINUTE, clock_of, faded, seconds

MEMORY = 180 * DAY
MOST_ENTRIES = 4000
MOST_NAMES = 200
MOST_SOURCES = 100
LONGEST_NAME = 120
LONGEST_STAY = 4 * HOUR
"""After this long without a word, being somewhere counts as coming there again."""
CUES_BEFORE_ANY_DEED = 2

_STORED = np.dtype([("ago", "<u4"), ("offset", "<i2"), ("minutes", "<u2"), ("name", "u1")])
ENTRY = np.dtype([("utc", "i8"), ("offset", "i8"), ("minutes", "i8"), ("name", "i8")])
"""`offset` is the wall clock's, in minutes, and `minutes` is how long it lasted."""
Entries = NDArray[np.void]


class Name(BaseModel, frozen=True):
    label: str
    kind: ActivityKind | Literal["visit"]
    """A `visit` stands for an arrival that only shows in the place of some other activity."""
    place: str = ""

    @property
    def is_deed(self) -> bool:
        return self.kind not in ("cue", "visit")

    @property
    def key(self) -> str:
        return deed_key(self.label) if self.is_deed else f"{self.kind}:{action_key(self.label)}"


def action_key(action: str) -> str:
    """Equal for two spellings of one action."""
    return action[:LONGEST_NAME].casefold()


def deed_key(action: str) -> str:
    return f"deed:{action_key(action)}"


class Journal(BaseModel):
    names: dict[str, Name] = Field(default_factory=dict)
    """By key. An entry refers to one by its position."""
    newest: int = 0
    packed: str = ""
    """The entries, oldest first. As text they cost nothing to dump."""
    place: str = ""
    sources_began: dict[str, int] = Field(default_factory=dict)
    """By each source's id, the clock at its first entry."""
    unheard_before: dict[str, int] = Field(default_factory=dict)
    """By key, for a name that only later sources tell of. Until then it could not be missed."""

    @property
    def has_deeds(self) -> bool:
        return any(name.is_deed for name in self.names.values())

    def entries(self) -> Entries:
        stored = np.frombuffer(b64decode(self.packed), _STORED)
        entries = stored.astype(ENTRY)
        entries["utc"] = self.newest - entries["utc"]
        return entries

    def record(self, activity: Activity, zone: tzinfo) -> bool:
        """Puts it in its place in time. False if it was there already."""
        utc, entries = seconds(activity.time), self.entries()
        place = activity.place[:LONGEST_NAME]
        name = Name(
            label=activity.action[:LONGEST_NAME],
            kind=activity.kind,
            place=place if activity.kind == "arrival" else "",
        )
        keys = list(self.names)
        if any(keys[number] == name.key for number in entries["name"][entries["utc"] == utc]):
            return False
        offset = (clock_of(activity.time, zone) - utc) // MINUTE
        self._note_source(activity.source_id, name, utc + offset * MINUTE)
        lasted = min(max(seconds(activity.until or activity.time) - utc, 0), DAY)
        added = [(utc, offset, 0, self._number(visit)) for visit in self._move(name, place, utc)]
        added.append((utc, offset, lasted // MINUTE * name.is_deed, self._number(name)))
        position = np.searchsorted(entries["utc"], utc, side="right")
        entries = np.concatenate([entries[:position], np.array(added, ENTRY), entries[position:]])
        self._store(self._without_faded_names(self._recent(entries)))
        return True

    def drop_before(self, utc: int) -> None:
        """Some entry must be later."""
        entries = self.entries()
        self._store(self._without_faded_names(entries[entries["utc"] >= utc]))

    def _note_source(self, source_id: str, name: Name, clock: int) -> None:
        began = min(self.sources_began.pop(source_id, clock), clock)
        if name.key in self.unheard_before:
            self.unheard_before[name.key] = min(self.unheard_before[name.key], began)
        elif name.key not in self.names and any(at < began for at in self.sources_began.values()):
            self.unheard_before[name.key] = began
        self.sources_began = dict([*self.sources_began.items(), (source_id, began)][-MOST_SOURCES:])

    def _number(self, name: Name) -> int:
        self.names[name.key] = name
        return list(self.names).index(name.key)

    def _move(self, name: Name, place: str, utc: int) -> list[Name]:
        """Notes where the person now is, and gives the visit that this implies, if any."""
        if not (place and name.is_deed) or (self.packed and utc < self.newest):
            return []
        has_come = action_key(place) != self.place or utc - self.newest > LONGEST_STAY
        self.place = "" if name.kind == "departure" else action_key(place)
        says_so = name.kind in ("arrival", "departure") or self.place == action_key(name.label)
        return [Name(label=place, kind="visit", place=place)] if has_come and not says_so else []

    def _recent(self, entries: Entries) -> Entries:
        entries = entries[np.searchsorted(entries["utc"], entries["utc"][-1] - MEMORY) :]
        # A cue that came before the person told us anything says nothing of how they respond.
        is_deed = np.array([name.is_deed for name in self.names.values()])[entries["name"]]
        first_deed = int(is_deed.argmax()) if is_deed.any() else len(entries)
        return entries[max(first_deed - CUES_BEFORE_ANY_DEED, len(entries) - MOST_ENTRIES, 0) :]

    def _without_faded_names(self, entries: Entries) -> Entries:
        freshness = faded(entries["utc"][-1] - entries["utc"], 14 * DAY)
        weights = np.bincount(entries["name"], freshness, len(self.names))
        kept = weights > 0
        kept[np.argsort(-weights, kind="stable")[MOST_NAMES:]] = False
        if kept.all():
            return entries
        self.names = dict(pair for pair, keep in zip(self.names.items(), kept, strict=True) if keep)
        self.unheard_before = {k: at for k, at in self.unheard_before.items() if k in self.names}
        left: Entries = entries[kept[entries["name"]]]
        left["name"] = (np.cumsum(kept) - 1)[left["name"]]
        return left

    def _store(self, entries: Entries) -> None:
        self.newest = int(entries["utc"][-1])
        entries["utc"] = self.newest - entries["utc"]
        self.packed = b64encode(entries.astype(_STORED).tobytes()).decode()
