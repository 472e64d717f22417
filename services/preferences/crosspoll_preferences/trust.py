"""The autonomy that each kind of decision has earned, or been granted."""

from collections.abc import Iterator
from datetime import datetime

from pydantic import BaseModel, Field

from crosspoll_events.autonomy import ACTING, LEVELS, AutonomyChanged, Level
from crosspoll_events.envelope import Retention
from crosspoll_events.preferences import OWN
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.settings import DEFAULT_SETTINGS
from crosspoll_preferences.lifecycle import confidence

MOST_KINDS = 200
EARNED_AT: tuple[tuple[Level, float, int], ...] = (("notify", 0.8, 10), ("suggest", 0.6, 5))
"""A level, and the confidence and the observations that it takes. None earns `silent`."""
UNKNOWN = "nothing is known of it yet"


class Trust(BaseModel):
    plugin: str
    kind: str
    confirmations: int = 0
    rejections: int = 0
    dropped_at: datetime | None = None
    since_dropped: int = 0
    """Only these count as observations, or a long record would outweigh a rejection at once."""
    granted: Level | None = None
    last_seen: datetime
    confidence: float = 0
    level: Level = "ask"
    reason: str = UNKNOWN

    def drop(self, time: datetime) -> None:
        self.dropped_at = max(time, self.dropped_at or time)
        self.since_dropped, self.granted = 0, None

    def assess(self, cap: Level) -> None:
        sure, seen = confidence(self.confirmations, self.rejections), self.since_dropped
        earned = (level for level, least, times in EARNED_AT if sure >= least and seen >= times)
        self.confidence, self.level = round(sure, 4), next(earned, "ask")
        since = " since it last dropped to ask" if self.dropped_at else ""
        self.reason = f"{seen} accepted{since}, and a confidence of {sure:.2f}"
        if self.granted:
            self.level, self.reason = self.granted, "you approved it"
        if LEVELS.index(self.level) > LEVELS.index(cap):
            self.level, self.reason = cap, f"{self.reason}, but your cap is {cap}"


class Autonomy(BaseModel):
    cap: Level = DEFAULT_SETTINGS.preferences.autonomy_cap
    kinds: dict[str, Trust] = Field(default_factory=dict)
    announced: dict[str, AutonomyChanged] = Field(default_factory=dict)
    """What the log last said of each that is above `ask`."""

    def level_of(self, plugin: str, kind: str) -> tuple[Level, str]:
        trust = self.kinds.get(_key(plugin, kind))
        return (trust.level, trust.reason) if trust else ("ask", UNKNOWN)

    def answer(
        self, plugin: str, kind: str, time: datetime, now: datetime, *, accepted: bool
    ) -> None:
        trust, time = self._trust(plugin, kind, now), min(time, now)
        if accepted:
            trust.confirmations += 1
            trust.since_dropped += not trust.dropped_at or time >= trust.dropped_at
        else:
            trust.rejections += 1
            trust.drop(time)
        trust.assess(self.cap)

    def grant(self, plugin: str, kind: str, level: Level, now: datetime) -> None:
        trust = self._trust(plugin, kind, now)
        if level == "ask":
            trust.drop(now)
        else:
            trust.granted = level
        trust.assess(self.cap)

    def set_cap(self, cap: Level) -> None:
        self.cap = cap
        for trust in self.kinds.values():
            trust.assess(cap)

    def changes(self) -> Iterator[AutonomyChanged]:
        for key, each in (self.announced | self.kinds).items():
            level, reason = self.level_of(each.plugin, each.kind)
            if level != (self.announced[key].level if key in self.announced else "ask"):
                yield AutonomyChanged(
                    plugin=each.plugin, kind=each.kind, level=level, reason=reason
                )

    def note(self, change: AutonomyChanged) -> None:
        self.announced[key := _key(change.plugin, change.kind)] = change
        if change.level == "ask":
            del self.announced[key]

    def forget(self, expired: HistoryExpired) -> None:
        """Leave to act stays until it is taken back: what acts unasked gets no more answers."""
        self.kinds = {
            key: trust
            for key, trust in self.kinds.items()
            if trust.granted
            or trust.level in ACTING
            or not expired.covers(Retention.PATTERNS, trust.last_seen)
        }

    def _trust(self, plugin: str, kind: str, now: datetime) -> Trust:
        if (key := _key(plugin, kind)) not in self.kinds:
            if len(self.kinds) >= MOST_KINDS:
                del self.kinds[min(self.kinds, key=lambda other: _worth(self.kinds[other]))]
            self.kinds[key] = Trust(plugin=plugin, kind=kind, last_seen=now)
        self.kinds[key].last_seen = now
        return self.kinds[key]


def _key(plugin: str, kind: str) -> str:
    return f"{plugin}\n{kind}"


def _worth(trust: Trust) -> tuple[bool, bool, int, datetime]:
    return bool(trust.granted), trust.plugin == OWN, LEVELS.index(trust.level), trust.last_seen
