"""One run: start the load, strike in a seeded order, let it settle, and judge."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace

from crosspoll_client import ClientError
from crosspoll_common import clock
from tests.chaos import checker
from tests.chaos.checker import Violation
from tests.chaos.deployment import Broken
from tests.chaos.errands import AMPLE, BUDGETS, Errands
from tests.chaos.evidence import Story, deliveries_by_user, events_by_user
from tests.chaos.faults import FAULTS, kill_every_service, pair
from tests.chaos.names import LOAD, NEIGHBOUR, UNLUCKY
from tests.chaos.people import CALL_THE_HOOK, LIMITS, NOTHING, PREPARE, Person
from tests.chaos.surroundings import babbling
from tests.chaos.troubles import HANGS, TROUBLES

ACTS_A_FAULT = 3
PAIRS_A_ROUND = 3
SET_UP_AT_ONCE = 6
EVERY_FAULT = (*FAULTS, kill_every_service, *TROUBLES)
# What shows that each service had work, and that each limit was reached.
SIGNS_OF_WORK = (
    *("card_answered", "source_read", "source_failed", "prediction_held", "event_parked"),
    *("spend_refused", "action_concluded", "push_ended", "feedback_recorded"),
    *("preference_learned", "batch_written", "case_answered", "brief_requested"),
    *("document_indexed", "quote_read", "page_seen", "learning_ended"),
)


@dataclass
class Outcome:
    violations: list[Violation]
    counts: Counter


def schedule(seed, rounds):
    """Each round has every fault alone, some pairs, and every service killed as calls hang."""
    dice, steps = random.Random(seed), []
    for _ in range(rounds):
        together = [*(pair(dice) for _ in range(PAIRS_A_ROUND)), (*HANGS, kill_every_service)]
        some = [*((fault,) for fault in (*FAULTS, *TROUBLES)), *together]
        steps += dice.sample(some, len(some))
    return steps


class Run:
    def __init__(self, deployment, seed, users, say=print, *, with_errands=True):
        self.deployment, self.dice, self.people = deployment, random.Random(seed), []
        self.surroundings, self.unlucky, self.neighbour = deployment.surroundings, None, None
        self._seed, self._users, self._say, self._with_errands = seed, users, say, with_errands
        self._everyone, self._errands, self.visits = [], [], []
        self._events, self._deliveries, self._stories = [], [], {}
        self._began = time.monotonic()

    def victim(self):
        return self.dice.choice(self.deployment.replicas)

    def until_served(self):
        """Everyone has one more request acknowledged, and some device gets one more delivery."""
        before = [(person, person.acts, len(person.received)) for person in self.people]

        def served():
            if any(person.errors for person in self.people):
                return True  # That person may have stopped, and the checker will say why.
            if not all(person.acts > acts for person, acts, _ in before):
                return False
            if any(len(person.received) > had for person, _, had in before):
                return True
            if all(person.is_idle for person in self.people):
                self._allow(1)  # Not every act ends in a delivery.
            return False

        self._allow(1)
        self.deployment.until("everyone is served again", served)

    def through(self, steps):
        violations = []
        try:
            self._start_load()
            for step in steps:
                self._strike(step)
            self._settle()
            violations += self._verify()
        except (Broken, ClientError) as broken:
            violations.append(Violation("recovery", "the deployment", str(broken)))
            self._gather()
        finally:
            for person in self._everyone:
                person.leave()
        return Outcome([*checker.check(self._stories), *violations], self._count())

    def _start_load(self):
        deployment = self.deployment
        deployment.until_whole()
        self.people = [self._admit(name) for name in LOAD[: self._users]]
        if self._with_errands:
            self._errands = [Errands(person, self.surroundings) for person in self.people]
            self.unlucky, self.neighbour = (
                Errands(self._admit(name), self.surroundings) for name in (UNLUCKY, NEIGHBOUR)
            )
        with ThreadPoolExecutor(SET_UP_AT_ONCE) as pool:
            list(pool.map(self._set_up, self._everyone))
        for person in self.people:
            person.start(person.live)
        for errands in self._errands:
            errands.person.start(errands.live)
            errands.nudge()
        deployment.until("every device has a card", lambda: all(p.received for p in self.people))
        self.until_served()
        self._note(f"{len(deployment.replicas)} processes serve {self._users} users")

    def _admit(self, name):
        deployment, number = self.deployment, len(self._everyone)
        token = deployment.operate(lambda client: _token_for(client, name))
        self._everyone.append(Person(name, number, self._seed, deployment.gateways, token))
        return self._everyone[-1]

    def _set_up(self, person):
        if person not in self.people:
            person.set_up({})
            errands = self.unlucky if person.name == UNLUCKY else self.neighbour
            return errands.set_up(AMPLE, pushes=True)
        person.set_up(LIMITS[person.number % len(LIMITS)])
        if self._errands:
            if budget := BUDGETS.get(person.number % len(LIMITS)):
                self.surroundings.manners[person.name, "model"] = babbling()  # That costs most.
            person.actions = (*[NOTHING] * 8, CALL_THE_HOOK, PREPARE)
            self._errands[person.number].set_up(budget, pushes=person.number % 3 == 0)

    def _strike(self, faults):
        """Half of the people start an errand just before, and the others while it holds."""
        errands = self.dice.sample(self._errands, len(self._errands))
        for each in errands[::2]:
            each.nudge()
        with ExitStack() as holding:
            for fault in faults:
                self._allow(ACTS_A_FAULT)
                time.sleep(self.dice.uniform(0.1, 0.6))
                self._note(f"{fault.__name__} {holding.enter_context(fault(self))}")
                time.sleep(self.dice.uniform(0.2, 1))
            for each in errands[1::2]:
                each.nudge()
        self.deployment.until_whole()
        self.until_served()

    def _allow(self, acts):
        for person in self.people:
            person.allow(acts)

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
            person.name: Story(
                now,
                list(person.acknowledged),
                received=list(person.received),
                errors=person.errors,
                requests=list(person.requests),
                visits=list(person.visits),
                calls=[replace(call) for call in self.surroundings.calls_of(person.name)],
            )
            for person in self._everyone
        }
        for stream, read in (("DELIVERY", self._deliveries), ("EVENTS", self._events)):
            read += nats.read(stream, after=read[-1].sequence if read else 0)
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
            errands=sum(len(story.requests) for story in stories),
            calls=sum(len(story.calls) for story in stories),
            visits=sum(len(story.visits) for story in stories),
            **{kind: sum(len(story.all(kind)) for story in stories) for kind in SIGNS_OF_WORK},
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
