"""One run: start the load, strike in a seeded order, let it settle, and judge."""

import random
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass

from crosspoll_client import ClientError
from crosspoll_common import clock
from tests.chaos import checker
from tests.chaos.checker import Violation
from tests.chaos.deployment import Broken
from tests.chaos.evidence import Story, deliveries_by_user, events_by_user
from tests.chaos.faults import FAULTS, pair
from tests.chaos.people import Person, name_of

ACTS_A_SECOND = 10
PAIRS_A_ROUND = 3


@dataclass
class Outcome:
    violations: list[Violation]
    counts: Counter


def schedule(seed, rounds, *, pairs=PAIRS_A_ROUND):
    """Each round has every fault alone, and some pairs at once."""
    dice, steps = random.Random(seed), []
    for _ in range(rounds):
        paired = [pair(dice) for _ in range(pairs)]
        steps += dice.sample([*((fault,) for fault in FAULTS), *paired], len(FAULTS) + pairs)
    return steps


class Run:
    def __init__(self, deployment, seed, users, say=print):
        self.deployment, self.dice, self.people = deployment, random.Random(seed), []
        self._seed, self._users, self._say = seed, users, say
        self._events, self._deliveries, self._stories = [], [], {}
        self._began = time.monotonic()

    def victim(self):
        return self.dice.choice(self.deployment.replicas)

    def until_served(self):
        """Everyone has one more request acknowledged, and some device gets one more delivery."""
        before = [(person, person.acts, len(person.received)) for person in self.people]

        def served():
            active = [each for each in before if not each[0].is_resting]
            acted = all(person.acts > acts for person, acts, _ in active)
            return not active or (acted and any(len(p.received) > had for p, _, had in active))

        self.deployment.until("everyone is served again", served)

    def through(self, steps):
        violations = []
        try:
            self._start_load()
            for step in steps:
                self._strike(step)
            self._settle()
            violations += self._verify()
        except Broken as broken:
            violations.append(Violation("recovery", "the deployment", str(broken)))
            self._gather()
        finally:
            for person in self.people:
                person.leave()
        return Outcome([*checker.check(self._stories), *violations], self._count())

    def _start_load(self):
        deployment, pause = self.deployment, 2 * self._users / ACTS_A_SECOND
        deployment.until_whole()
        for number in range(self._users):
            token = deployment.operate(lambda client, n=number: _token_for(client, name_of(n)))
            self.people.append(Person(number, self._seed, deployment.gateways, token, pause))
        for person in self.people:
            person.start()
        deployment.until("every device has a card", lambda: all(p.received for p in self.people))
        self.until_served()
        self._note(f"{len(deployment.replicas)} processes serve {self._users} users")

    def _strike(self, faults):
        with ExitStack() as holding:
            for fault in faults:
                self._note(f"{fault.__name__} {holding.enter_context(fault(self))}")
                time.sleep(self.dice.uniform(0.2, 1.5))
        self.deployment.until_whole()
        self.until_served()

    def _settle(self):
        for person in self.people:
            person.rest()
        self.deployment.until("the load ends", lambda: all(p.is_resting for p in self.people))
        self._note("the load has ended")

        def is_decided():
            time.sleep(0.5)
            stories = self._gather()
            return checker.check(stories, checker.NEVER) or not checker.check(stories)

        self.deployment.operate(_has_no_lag)
        self.deployment.until("all work is finished", is_decided)

    def _gather(self):
        """Effects are read before their causes, so that none is seen without its cause."""
        now, nats = clock.now(), self.deployment.nats
        self._stories = {
            p.name: Story(now, list(p.acknowledged), received=list(p.received), errors=p.errors)
            for p in self.people
        }
        self._deliveries += nats.read("DELIVERY", after=len(self._deliveries))
        self._events += nats.read("EVENTS", after=len(self._events))
        sent, logs = deliveries_by_user(self._deliveries), events_by_user(self._events)
        for name, story in self._stories.items():
            story.sent, story.log = sent[name], logs[name]
        return self._stories

    def _verify(self):
        def verify(client):
            return [r for r in client.stream("POST", "/replay/verify") if "equal" in r]

        try:
            return checker.differences(self.deployment.operate(verify))
        except ClientError as error:
            return [Violation("replay_verifies", "the gateway", str(error))]

    def _count(self):
        stories = self._stories.values()
        return Counter(
            inputs=sum(len(story.acknowledged) for story in stories),
            events=len(self._events),
            deliveries=len(self._deliveries),
            received=sum(len(story.received) for story in stories),
            held=sum(len(story.all("prediction_held")) for story in stories),
            parked=sum(len(story.all("event_parked")) for story in stories),
            answered=sum(len(story.all("card_answered")) for story in stories),
        )

    def _note(self, text):
        self._say(f"{time.monotonic() - self._began:5.0f} s  {text}")


def _token_for(client, name):
    try:
        return client.add_user(name).token
    except ClientError as error:
        if error.status != 409:  # An earlier try got that far.
            raise
        return client.issue_token(name).token


def _has_no_lag(client):
    return not any(service["lagEvents"] for service in client.call("GET", "/status")["services"])
