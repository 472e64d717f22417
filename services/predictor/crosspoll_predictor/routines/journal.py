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

    @property
    def has_deeds(self) -> bool:
        return any(name.is_deed for name in self.names.values())

    def entries(self) -> Entries:
        stored = np.frombuffer(b64decode(self.packed), _STORED)
        entries = stored.astype(ENTRY)
        entries["utc"] = self.newest - entries["utc"]
        return entries

    def record(self, activity: Activity, zone: tzinfo) -> None:
        """Puts it in its place in time, unless it is there already."""
        utc = seconds(activity.time)
        offset = (clock_of(activity.time, zone) - utc) // MINUTE
        lasted = seconds(activity.until or activity.time) - utc
        entries = self.entries()
        for name in self._names_of(activity, utc):
            self.names[name.key] = name
            number = list(self.names).index(name.key)
            if not np.any((entries["utc"] == utc) & (entries["name"] == number)):
                minutes = min(max(lasted, 0), DAY) // MINUTE if name.is_deed else 0
                position = np.searchsorted(entries["utc"], utc, side="right")
                entry = np.array([(utc, offset, minutes, number)], ENTRY)
                entries = np.concatenate([entries[:position], entry, entries[position:]])
        self._store(self._without_faded_names(self._recent(entries)))

    def _names_of(self, activity: Activity, utc: int) -> list[Name]:
        label, place = activity.action[:LONGEST_NAME], activity.place[:LONGEST_NAME]
        kind = activity.kind
        names = [Name(label=label, kind=kind, place=place if kind == "arrival" else "")]
        if not place or kind == "cue" or (self.packed and utc < self.newest):
            return names
        is_new = action_key(place) != self.place or utc - self.newest > LONGEST_STAY
        self.place = "" if kind == "departure" else action_key(place)
        if is_new and kind not in ("arrival", "departure") and self.place != action_key(label):
            names.insert(0, Name(label=place, kind="visit", place=place))
        return names

    def _recent(self, entries: Entries) -> Entries:
        entries = entries[np.searchsorted(entries["utc"], entries["utc"][-1] - MEMORY) :]
        # A cue that came before the person told us anything says nothing of how they respond.
        is_deed = np.array([name.is_deed for name in self.names.values()])[entries["name"]]
        first_deed = int(is_deed.argmax()) if is_deed.any() else len(entries)
        return entries[max(first_deed - CUES_BEFORE_ANY_DEED, 0) :][-MOST_ENTRIES:]

    def _without_faded_names(self, entries: Entries) -> Entries:
        freshness = faded(entries["utc"][-1] - entries["utc"], 14 * DAY)
        weights = np.bincount(entries["name"], freshness, len(self.names))
        kept = weights > 0
        kept[np.argsort(-weights, kind="stable")[MOST_NAMES:]] = False
        if kept.all():
            return entries
        self.names = dict(pair for pair, keep in zip(self.names.items(), kept, strict=True) if keep)
        entries = entries[kept[entries["name"]]]
        entries["name"] = (np.cumsum(kept) - 1)[entries["name"]]
        return entries

    def _store(self, entries: Entries) -> None:
        self.newest = int(entries["utc"][-1])
        entries["utc"] = self.newest - entries["utc"]
        self.packed = b64encode(entries.astype(_STORED).tobytes()).decode()
