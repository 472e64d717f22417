"""One log of many users. Simulating each would take too long, so they share some lives."""

import re
from datetime import datetime
from itertools import count, groupby
from typing import NamedTuple

from crosspoll_common.records import Outgoing, Record
from crosspoll_common.simulation import Simulation
from crosspoll_events.subjects import event_subject, partition_of
from tests.bench.people import Person

LIVES = 40
_START_OF_UUID = re.compile(rb"[0-9a-f]{8}(?=-[0-9a-f]{4}-[0-9a-f]{4}-)")


class Member(NamedTuple):
    """Lives a simulated life under a name and ids of their own."""

    name: str
    life: Simulation

    def own(self, text):
        salt = int(self.name.removeprefix("user"))
        text = _START_OF_UUID.sub(lambda start: b"%08x" % (int(start[0], 16) ^ salt), text)
        return text.replace(b'"owner"', b'"%s"' % self.name.encode())


class _Entry(NamedTuple):
    time: datetime
    depth: int
    """How many decisions lead to it, within its instant."""
    record: Record
    id: str
    cause: int | None


def gather(events, types):
    """As many members as it takes to have that many events of those types."""
    lives, members = [], []
    for number in count():
        if events <= 0:
            return members
        if number < LIVES:
            lives.append(Person(seed=number).live())
        life = lives[number % LIVES]
        members.append(Member(f"user{number}", life))
        events -= sum(record.type in types for record in life.log)


def shared_log(members):
    """Their events in order of time, to be published to an empty stream.

    As when the services run, all that happens at one instant is logged before the decisions on
    it, and each service's decisions are in the order of their causes.
    """
    entries = {life: _entries(life) for life in {member.life for member in members}}
    everything = [(entry, member) for member in members for entry in entries[member.life]]
    everything.sort(key=lambda pair: (pair[0].time, pair[0].depth))
    places = {}
    for sequence, (entry, member) in enumerate(everything, 1):
        name, body = member.name, member.own(entry.record.body)
        places[name, entry.record.sequence] = sequence
        if entry.cause:
            old, new = (b'"sequence":%d,' % n for n in (entry.cause, places[name, entry.cause]))
            body = body.replace(old, new, 1)
        event_id = member.own(entry.id.encode()).decode()
        yield Outgoing(event_id, partition_of(name), event_subject(name, entry.record.type), body)


def _entries(life):
    entries = []
    events = ((record, record.event()) for record in life.log)
    for time, instant in groupby(events, lambda pair: pair[1].time):
        depth = 0
        for record, event in instant:
            cause = event.cause and event.cause.sequence
            if cause:
                depth = entries[cause - 1].depth + 1
            entries.append(_Entry(time, depth, record, event.id, cause))
    return entries
