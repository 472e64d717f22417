"""All that a run leaves behind for the checker."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from typing import NamedTuple

from crosspoll_events.cards import Delivery
from crosspoll_events.envelope import Envelope, UnreadableEvent, decode

INVENTED = "Zorblatt"
"""A name that only a model's nonsense holds."""

tick = count(1).__next__
"""Puts what the run's threads see in one order, without a clock."""


class Input(NamedTuple):
    kind: str
    """proposal, meeting, setting, one of the answers, or the kind of an errand."""
    about: str

    @classmethod
    def meeting(cls, title, start):
        return cls("meeting", f"{title} {start.timestamp():.0f}")


class Sent(NamedTuple):
    """A message on the delivery stream, with the time at which the server stored it."""

    at: datetime
    delivery: Delivery


@dataclass
class Call:
    """A request, as the outside server saw it."""

    user: str
    server: str
    """model, feed (a calendar), news or channel."""
    began: int
    ended: int | None = None
    hung: bool = False
    micro_usd: int = 0
    """What a model's provider would bill."""
    kind: str = ""
    card_id: str = ""
    """These two are a webhook's."""

    @property
    def is_action(self):
        return self.kind == "action.called"

    def outlasts(self, visit):
        is_over = self.ended is not None and self.ended < visit.ended
        return self.hung and self.began < visit.began and not is_over


class Visit(NamedTuple):
    """From a neighbour's first request to the arrival of their brief, while a server hung."""

    server: str
    began: int
    ended: int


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
    requests: list[Input] = field(default_factory=list)
    """The errands that were acknowledged."""
    calls: list[Call] = field(default_factory=list)
    visits: list[Visit] = field(default_factory=list)

    def events(self, *types):
        return [event for event in self.log if event.type in types]

    def all(self, *types):
        return [event.data for event in self.events(*types)]


def repeated(what, things):
    return (f"{thing} was {what} {n} times" for thing, n in Counter(things).items() if n > 1)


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
