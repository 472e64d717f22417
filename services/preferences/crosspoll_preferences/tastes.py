"""Turns corrections into tastes, and lets a later taste replace a contrary one."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple, Self

from pydantic import BaseModel, Field

from crosspoll_events.envelope import derived_id
from crosspoll_events.preferences import ANY, OWN, Hook, Preference
from crosspoll_events.tastes import facet_of, plain_name, tastes_for
from crosspoll_preferences import lifecycle
from crosspoll_preferences.lifecycle import SHOWN_TIMES, counted
from crosspoll_preferences.measuring import Sign, signs_in, uses
from crosspoll_preferences.wording import worded

MOST_TASTES = 200
MOST_OUTPUTS = 50
CORRECTED_WITHIN = timedelta(hours=1)


class Scope(NamedTuple):
    plugin: str
    command: str
    company: str = ""
    contact: str = ""

    @classmethod
    def of(cls, thing: Hook | Preference) -> Self:
        """All that we write is in one voice, whichever rule or command wrote it."""
        command = ANY if thing.plugin == OWN else thing.command
        return cls(thing.plugin, command, thing.company, thing.contact)

    @property
    def key(self) -> tuple[str, ...]:
        return self.plugin, self.command, plain_name(self.company), plain_name(self.contact)

    def each(self) -> list["Scope"]:
        """A correction for a contact at a company teaches something about each of them."""
        both = self.company and self.contact
        return [self._replace(contact=""), self._replace(company="")] if both else [self]


class Notes(BaseModel):
    shown_at: datetime
    """By the clock of the latest correction that showed it, whenever that was reported."""
    samples: list[str] = Field(default_factory=list)
    contradicts: str = ""
    """The taste that a model found it contrary to."""


class Output(BaseModel):
    """A command's latest. It counts as unchanged until a correction says otherwise."""

    time: datetime
    confirmed: list[str]


class Tastes(BaseModel):
    known: dict[str, Preference] = Field(default_factory=dict)
    notes: dict[str, Notes] = Field(default_factory=dict)
    outputs: dict[str, Output] = Field(default_factory=dict)
    running: dict[str, bool] = Field(default_factory=dict)
    """The commands that have started and not ended, and whether each was corrected meanwhile."""

    def begin(self, start: Hook) -> None:
        latest = [*self.running.items(), (_output_key(start), False)]
        self.running = dict(latest[-MOST_OUTPUTS:])

    def end(self, run: Hook, now: datetime) -> None:
        """A correction made while it ran has already said what became of its output."""
        if not self.running.pop(_output_key(run), False) and run.outcome == "success":
            self.confirm(run, now)

    def confirm(self, hook: Hook, now: datetime) -> None:
        """Output that the person let stand confirms each taste that it was written under."""
        about = f"{hook.company}\n{hook.contact}\n{hook.original}"
        applied = [
            taste
            for taste in tastes_for(self.known.values(), hook.plugin, hook.command, about)
            if hook.time >= self.notes[taste.id].shown_at - CORRECTED_WITHIN
        ]
        for taste in applied:
            self.known[taste.id] = counted(taste, 1).model_copy(update={"last_seen": now})
        if applied and hook.event == "post_command":
            output = Output(time=hook.time, confirmed=[taste.id for taste in applied])
            latest = [*self.outputs.items(), (_output_key(hook), output)]
            self.outputs = dict(latest[-MOST_OUTPUTS:])

    def correct(self, hook: Hook, now: datetime) -> None:
        if (key := _output_key(hook)) in self.running:
            self.running[key] = True
        else:
            self._take_back(hook)
        if is_unchanged(hook):
            return self.confirm(hook, now)
        signs, scopes = list(signs_in(hook.original, hook.edited)), Scope.of(hook).each()
        for scope in scopes:
            for taste in self.within(scope):
                if taste.trait == "term" and uses(taste.term, hook.original):
                    # It is not always replaced, then.
                    self.known[taste.id] = counted(taste, 0, int(uses(taste.term, hook.edited)))
            for sign in signs:
                self.show(scope, sign, hook, now)
        if hook.company or hook.contact:
            for sign in signs:
                self._generalise(scopes[0], sign, hook, now)

    def show(
        self, scope: Scope, sign: Sign, hook: Hook, now: datetime, contradicts: str = ""
    ) -> None:
        """One more correction shows this taste, and so speaks against its contraries."""
        key, time = self._key_for(scope, sign), min(hook.time, now)
        taste = self.known.get(key)
        # Old rejections must not hold down a taste that the person has come round to.
        if not taste or (taste.status == "rejected" and not taste.reviewed):
            taste, self.notes[key] = _new(key, scope, sign, now), Notes(shown_at=time)
        notes = self.notes[key]
        notes.shown_at, notes.contradicts = (
            max(notes.shown_at, time),
            contradicts or notes.contradicts,
        )
        notes.samples = list(filter(None, [*notes.samples, sign.sample]))[-SHOWN_TIMES:]
        seen = {"last_seen": now, "local_only": taste.local_only or hook.local_only}
        taste = self.known[key] = worded(counted(taste, 1), notes.samples).model_copy(update=seen)
        for rival in self._contrary_to(taste):
            is_later = notes.shown_at >= self.notes[rival.id].shown_at
            if is_later and taste.in_force:
                self.known[rival.id] = lifecycle.replaced(rival, by=taste)
            elif is_later:
                self.known[rival.id] = counted(rival, 0, 1)
            elif taste.in_force and rival.in_force:
                self.known[key] = lifecycle.replaced(taste, by=rival)

    def review(self, key: str, now: datetime, *, approved: bool, everywhere: bool) -> None:
        taste = lifecycle.reviewed(self.known[key], approved=approved)
        at_home = list(self._contrary_to(taste))
        if everywhere:
            taste = taste.model_copy(update={"plugin": ANY, "command": ANY})
        self.known[key] = taste
        if approved:
            self.notes[key].shown_at = now
            for rival in [*at_home, *self._contrary_to(taste)]:
                self.known[rival.id] = lifecycle.replaced(rival, by=taste)

    def keep(self, kept: dict[str, Preference]) -> None:
        self.known = lifecycle.trimmed(kept, MOST_TASTES)
        self.notes = {key: self.notes[key] for key in self.known}
        self.outputs = {
            key: output
            for key, output in self.outputs.items()
            if not self.known.keys().isdisjoint(output.confirmed)
        }

    def within(self, scope: Scope) -> list[Preference]:
        key = scope.key
        alike = (each for each in self.known.values() if (each.plugin, each.command) == key[:2])
        return [taste for taste in alike if Scope.of(taste).key == key]

    def _key_for(self, scope: Scope, sign: Sign) -> str:
        """A taste that was widened took its id along, and no longer meets its rivals here."""
        key = _id_of(scope, sign)
        while (taste := self.known.get(key)) and taste.in_force and taste.plugin == ANY:
            key = derived_id("taste", key)
        return key

    def _take_back(self, correction: Hook) -> None:
        output = self.outputs.get(key := _output_key(correction))
        if output and timedelta(0) <= correction.time - output.time <= CORRECTED_WITHIN:
            for confirmed in self.outputs.pop(key).confirmed:
                if (taste := self.known.get(confirmed)) and taste.confirmations > SHOWN_TIMES:
                    self.known[confirmed] = counted(taste, -1)

    def _generalise(self, scope: Scope, sign: Sign, hook: Hook, now: datetime) -> None:
        """What the person does for three companies, or three contacts, they do for anyone."""
        alike = [
            taste
            for taste in self.known.values()
            if (taste.plugin, taste.command, taste.trait, taste.value)
            == (scope.plugin, scope.command, sign.trait, sign.value)
            and (taste.trait != "term" or taste.term == sign.term)
            and (taste.company if scope.company else taste.contact)
            and taste.status != "rejected"
        ]
        anyone = Scope(scope.plugin, scope.command)
        if len(alike) >= SHOWN_TIMES and self.known[_id_of(scope, sign)].observations == 1:
            hook = hook.model_copy(update={"local_only": any(t.local_only for t in alike)})
            for _ in range(SHOWN_TIMES if len(alike) == SHOWN_TIMES else 1):
                self.show(anyone, sign, hook, now)

    def _contrary_to(self, taste: Preference) -> Iterator[Preference]:
        for other in self.within(Scope.of(taste)):
            undoes = (other.term, other.value.lower()) == (taste.value.lower(), taste.term)
            contrary = (
                facet_of(other) == facet_of(taste)
                or (other.trait == taste.trait == "term" and undoes)
                or self.notes[taste.id].contradicts == other.id
                or self.notes[other.id].contradicts == taste.id
            )
            if contrary and other.id != taste.id and other.status != "rejected":
                yield other


def is_unchanged(correction: Hook) -> bool:
    return correction.original.split() == correction.edited.split()


def _id_of(scope: Scope, sign: Sign) -> str:
    return derived_id("taste", *scope.key, sign.trait, sign.value.lower(), sign.term)


def _output_key(hook: Hook) -> str:
    return derived_id("output", hook.plugin, hook.command)


def _new(key: str, scope: Scope, sign: Sign, now: datetime) -> Preference:
    return Preference(
        id=key,
        type="taste",
        description="",
        instruction="",
        trait=sign.trait,
        value=sign.value,
        term=sign.term,
        last_seen=now,
        **scope._asdict(),
    )
