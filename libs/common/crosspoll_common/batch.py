"""Runs the rules over events, and gathers in memory all that must then commit together.

Live processing, a rebuild and a simulation all go through this one class.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Generic

from crosspoll_common.failures import describe
from crosspoll_common.projection import Changes
from crosspoll_common.records import Outgoing, Record
from crosspoll_common.rules import Rules, S, State
from crosspoll_common.users import Parked, Seen, Standing, User
from crosspoll_events.accounts import UserAdded, UserDisabled, UserEnabled, UserErased
from crosspoll_events.envelope import Cause, Envelope, Event, Origin, UnreadableEvent, derived_id
from crosspoll_events.runtime import EventParked, HistoryExpired, StateSaved

MAX_EVENT_BYTES = 8 * 1024 * 1024 - 1024
SNAPSHOT_PIECE = 200_000  # Characters: under any server's limit, however large the state.
STANDING_AFTER: dict[type[Event], Standing] = {
    UserAdded: "active",
    UserDisabled: "disabled",
    UserEnabled: "active",
    UserErased: "erased",
}
_THE_RUNTIMES_OWN = frozenset({EventParked, HistoryExpired, StateSaved, *STANDING_AFTER})


class BadEvent(Exception):
    """Handling an event failed half-way, so the batch and the states it touched are spoilt."""

    def __init__(self, sequence: int, error: BaseException) -> None:
        self.sequence, self.error = sequence, describe(error)
        super().__init__(f"event {sequence}: {self.error}")


class EventTooLarge(Exception):
    pass


class Batch(Generic[S]):
    def __init__(self, rules: Rules[S], max_event_bytes: int = MAX_EVENT_BYTES) -> None:
        self.rules = rules
        self.users: dict[str, User[S]] = {}
        self.changes = Changes()
        self.outbox: list[Outgoing] = []
        self.applied: list[Envelope] = []
        """What `decide` was given and what it returned, in order."""
        self._max_event_bytes = max_event_bytes

    def decide(
        self,
        user: User[S],
        records: Sequence[Record],
        sequence: int,
        now: datetime,
        failures: Mapping[int, str],
    ) -> None:
        """Take the event at `sequence`. `records` is that event, or the backlog it releases.

        A record that is among the `failures` of an earlier try is parked.
        """
        self._touch(user, sequence)
        outputs: list[Envelope] = []
        for record in records:
            if failure := failures.get(record.sequence) or failures.get(sequence):
                outputs.append(self._park(user, record, failure, sequence, now))
                break
            try:
                outputs += self._step(user, record.event(), sequence, now)
            except Exception as error:
                raise BadEvent(record.sequence, error) from error
        for output in _numbered_as_one(outputs) if len(records) > 1 else outputs:
            outgoing = Outgoing.of(output)
            if len(outgoing.body) > self._max_event_bytes:
                raise BadEvent(records[0].sequence, EventTooLarge())
            self.outbox.append(outgoing)

    def replay(
        self, user: User[S], records: Sequence[Record], sequence: int, outputs: Sequence[Envelope]
    ) -> None:
        """Do what `decide` did, given the `outputs` that it logged."""
        self._touch(user, sequence)
        last = outputs[-1].data if outputs else None
        parked_at = last.sequence if type(last) is EventParked else None
        done = 0
        try:
            for record in records:
                if record.sequence == parked_at:
                    break
                event = record.event()
                if user.seen.admit(event):
                    self._apply(user, event)
                while done < len(outputs) and _caused(event, outputs[done]):
                    self._restore(user, outputs[done], outputs)
                    done += 1
            for output in outputs[done:]:  # The parking, or outputs that outlived their cause.
                self._restore(user, output, outputs)
        except Exception as error:
            raise BadEvent(sequence, error) from error

    def _touch(self, user: User[S], sequence: int) -> None:
        self.users[user.id] = user
        user.position = sequence

    def _step(self, user: User[S], event: Envelope, sequence: int, now: datetime) -> list[Envelope]:
        if event.user != user.id:
            raise UnreadableEvent("its user is not its subject's")
        # A type that it both emits and consumes comes back, but was applied when it was decided.
        if (event.source == self.rules.name and event.decided_at) or not user.seen.admit(event):
            return []
        self._apply(user, event)
        decisions: list[Event]
        if isinstance(event.data, HistoryExpired):
            decisions = [*_snapshot(user.state)]
        elif type(event.data) in STANDING_AFTER and not self._is_for_the_rules(event):
            decisions = []
        else:
            decisions = list(self.rules.decide(user.state, event, now))
            if undeclared := {type(decision) for decision in decisions} - self.rules.emits:
                raise TypeError(f"{self.rules.name} does not declare that it emits {undeclared}")
        outputs = self._wrap(decisions, user, event.origin, sequence, now)
        for output in outputs:
            self._apply(user, output)
        self.applied += [event, *outputs]
        return outputs

    def _park(
        self, user: User[S], record: Record, error: str, sequence: int, now: datetime
    ) -> Envelope:
        parking = EventParked(sequence=record.sequence, event_type=record.type, error=error)
        stand_in = derived_id("unreadable", record.sequence)
        origin = Origin(id=stand_in, correlation_id=stand_in)
        [output] = self._wrap([parking], user, origin, sequence, now)
        self._apply(user, output)
        self.applied.append(output)
        return output

    def _wrap(
        self, decisions: list[Event], user: User[S], origin: Origin, sequence: int, now: datetime
    ) -> list[Envelope]:
        return [
            Envelope(
                id=derived_id(self.rules.name, origin.id, sequence, index),
                type=data.name,
                version=data.version,
                user=user.id,
                time=now,
                source=self.rules.name,
                correlation_id=origin.correlation_id,
                cause=Cause(id=origin.id, sequence=sequence, index=index, count=len(decisions)),
                data=data,
            )
            for index, data in enumerate(decisions, 1)
        ]

    def _restore(self, user: User[S], output: Envelope, outputs: Sequence[Envelope]) -> None:
        if type(saved := output.data) is not StateSaved:
            return self._apply(user, output)
        if saved.part == saved.parts and (text := _whole_snapshot(output, outputs)):
            user.state = self.rules.state.load(text, saved.state_version)

    def _apply(self, user: User[S], event: Envelope) -> None:
        data = event.data
        if type(data) in _THE_RUNTIMES_OWN:
            self._apply_own(user, event)
            if not self._is_for_the_rules(event):
                return
        self.rules.evolve(user.state, event)
        if changes := self.rules.project(event):
            self.changes.add(changes, user.id, event.time)

    def _is_for_the_rules(self, event: Envelope) -> bool:
        """Rules may ask to see a user added, disabled or enabled. After erasure, nothing runs."""
        return type(event.data) in self.rules.consumes and type(event.data) is not UserErased

    def _apply_own(self, user: User[S], event: Envelope) -> None:
        data = event.data
        user.standing = STANDING_AFTER.get(type(data), user.standing)
        if type(data) is UserErased:
            user.state, user.seen, user.parked = self.rules.state(), Seen(), None
            self.changes.erase(user.id)
            self.outbox = [outgoing for outgoing in self.outbox if outgoing.user != user.id]
        elif type(data) is EventParked:
            user.parked = Parked(**data.model_dump(by_alias=False), since=event.time)
        elif type(data) is HistoryExpired:
            self.rules.forget(user.state, data)
            for table in self.rules.tables:
                if before := data.before.get(table.retention):
                    self.changes.expire(table, user.id, before)


def _snapshot(state: State) -> list[StateSaved]:
    text = state.dump()
    starts = range(0, len(text), SNAPSHOT_PIECE)
    return [
        StateSaved(
            state_version=state.version,
            text=text[at : at + SNAPSHOT_PIECE],
            part=part,
            parts=len(starts),
        )
        for part, at in enumerate(starts, 1)
    ]


def _whole_snapshot(last: Envelope, outputs: Sequence[Envelope]) -> str | None:
    """None if it lacks a part: it is being deleted, because there is a later one."""
    pieces = [
        output.data
        for output in outputs
        if isinstance(output.data, StateSaved) and output.correlation_id == last.correlation_id
    ]
    return "".join(piece.text for piece in pieces) if len(pieces) == pieces[0].parts else None


def _caused(event: Envelope, output: Envelope) -> bool:
    return output.cause is not None and output.cause.id == event.id


def _numbered_as_one(outputs: list[Envelope]) -> list[Envelope]:
    """A whole backlog is decided at one place in the log, so its outputs count off together."""
    return [
        output.model_copy(update={"cause": output.cause.model_copy(update=place)})
        for index, output in enumerate(outputs, 1)
        if output.cause and (place := {"index": index, "count": len(outputs)})
    ]
