"""All that a run leaves behind for the checker."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from crosspoll_events.cards import Delivery
from crosspoll_events.envelope import Envelope, UnreadableEvent, decode


class Input(NamedTuple):
    kind: str
    """proposal, meeting, setting, or one of the answers."""
    about: str

    @classmethod
    def meeting(cls, title, start):
        return cls("meeting", f"{title} {start.timestamp():.0f}")


class Sent(NamedTuple):
    """A message on the delivery stream, with the time at which the server stored it."""

    at: datetime
    delivery: Delivery


@dataclass
class Story:
    """One user's part of the run."""

    now: datetime
    acknowledged: list[Input] = field(default_factory=list)
    log: list[Envelope] = field(default_factory=list)
    sent: list[Sent] = field(default_factory=list)
    received: list[Delivery] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    """Refusals that the person did nothing to deserve, and that no client would retry."""

    def events(self, *types):
        return [event for event in self.log if event.type in types]

    def all(self, *types):
        return [event.data for event in self.events(*types)]


def events_by_user(messages):
    """Less what is unreadable, and exact copies: the log may hold those, and nobody may mind."""
    events = defaultdict(list)
    for subject, body in dict.fromkeys((message.subject, message.body) for message in messages):
        _, _, user, type_name = subject.split(".")
        try:
            events[user].append(decode(type_name, body))
        except UnreadableEvent:
            continue
    return events


def deliveries_by_user(messages):
    """Every one, repeats included."""
    sent = defaultdict(list)
    for message in messages:
        delivery = Delivery.model_validate(json.loads(message.body))
        sent[message.subject.split(".")[1]].append(Sent(message.time, delivery))
    return sent
