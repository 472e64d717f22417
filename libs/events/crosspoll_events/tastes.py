"""The preferences in force, as any service can follow them, and which bear on a piece of work."""

import re
from collections.abc import Iterable
from typing import ClassVar

from pydantic import BaseModel, Field

from crosspoll_events.envelope import Envelope, Event, Retention
from crosspoll_events.preferences import ANY, OWN, Preference, PreferenceLearned, PreferenceRetired
from crosspoll_events.runtime import HistoryExpired

_LEGAL_FORM = re.compile(r"(?<=\w),? (?:inc|llc|ltd|corp|co|gmbh|ag|plc|sa|bv)\.?$")


class InForce(BaseModel):
    """Keep one in a service's state, consume `EVENTS`, and call `evolve` and `forget`."""

    EVENTS: ClassVar[tuple[type[Event], ...]] = (PreferenceLearned, PreferenceRetired)

    preferences: dict[str, Preference] = Field(default_factory=dict)

    def evolve(self, event: Envelope) -> None:
        match data := event.data:
            case PreferenceLearned():
                self.preferences[data.preference.id] = data.preference
            case PreferenceRetired():
                self.preferences.pop(data.preference_id, None)

    def forget(self, expired: HistoryExpired) -> None:
        self.preferences = unexpired(self.preferences, expired)

    def tastes_for(self, text: str) -> list[Preference]:
        """For something of our own. `text` is what it says, or what it is to be about."""
        return tastes_for(self.preferences.values(), OWN, ANY, text)


def unexpired(preferences: dict[str, Preference], expired: HistoryExpired) -> dict[str, Preference]:
    return {
        key: each
        for key, each in preferences.items()
        if each.reviewed or not expired.covers(Retention.PATTERNS, each.last_seen)
    }


def tastes_for(
    preferences: Iterable[Preference], plugin: str, command: str, text: str
) -> list[Preference]:
    """Of two that differ on one thing, the more particular holds, and then the later."""
    bearing = [
        each
        for each in preferences
        if each.in_force and each.type == "taste" and _bears_on(each, plugin, command, text)
    ]
    bearing.sort(key=lambda p: (bool(p.contact), bool(p.company), p.plugin == plugin, p.last_seen))
    return list({facet_of(each): each for each in bearing}.values())


def may_be_shared(taste: Preference, *, has_local_sources: bool) -> bool:
    """With a hosted model."""
    # Nothing says which source a card drew on, and these may quote one.
    quotes_a_card = taste.plugin in (OWN, ANY) and taste.trait in ("term", "distilled")
    return not (taste.local_only or (has_local_sources and quotes_a_card))


def facet_of(taste: Preference) -> tuple[str | None, str]:
    """What it is a taste about. Two with the same facet exclude each other."""
    return taste.trait, {"term": taste.term, "distilled": taste.id}.get(taste.trait or "", "")


def comes_up(name: str, text: str) -> bool:
    """As whole words, in any case: Acme Inc. comes up in "ana@acme.com", but not in "Acmes"."""
    words = r"\s+".join(map(re.escape, plain_name(name).split()))
    return bool(words and re.search(rf"(?<!\w){words}(?!\w)", text.casefold()))


def plain_name(name: str) -> str:
    return _LEGAL_FORM.sub("", " ".join(name.casefold().split()))


def _bears_on(taste: Preference, plugin: str, command: str, text: str) -> bool:
    if taste.about:
        return comes_up(taste.about, text)
    return taste.plugin in (plugin, ANY) and taste.command in (command, ANY)
