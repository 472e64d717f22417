"""A simulation in which any part can fall behind the others, as it can live."""

from crosspoll_common.batch import Batch
from crosspoll_common.simulation import Simulation
from crosspoll_feedback.rules import RULES as FEEDBACK
from crosspoll_router.rules import RULES as ROUTER
from crosspoll_router.sending import result_of
from crosspoll_safety.rules import RULES as SAFETY

SERVICES = (SAFETY, ROUTER, FEEDBACK)
PARTS = ("safety", "router", "feedback", "sending", "reporting")
"""The worker can be slow to send, or slow to log that it has."""
MOST_EVENTS = 20_000


def send(job, now):
    return result_of(job, now if now < job.request.send_by else None)


def prompt(start):
    return Simulation(SERVICES, {"router": send}, start)


class Lagging(Simulation):
    def __init__(self, start):
        super().__init__(SERVICES, {}, start)
        self._stalled = {}
        self._cursors = {rules.name: 0 for rules in SERVICES}
        self._unreported = []

    def stall(self, part, duration):
        self._stalled[part] = self.now + duration

    def run_until(self, end):
        for resumption in [*sorted(at for at in self._stalled.values() if at < end), end]:
            self._settle()
            super().run_until(resumption)
        self._settle()

    def _runs(self, part):
        return self._stalled.get(part, self.now) <= self.now

    def _due(self, rules, end):
        return super()._due(rules, end) if self._runs(rules.name) else None

    def _settle(self):
        while sum([*map(self._read_one, SERVICES), self._send(), self._report()]):
            assert len(self.log) < MOST_EVENTS, "the services keep each other busy for ever"

    def _read_one(self, rules):
        if not self._runs(rules.name) or self._cursors[rules.name] == len(self.log):
            return False
        record = self.log[self._cursors[rules.name]]
        self._cursors[rules.name] += 1
        if rules in self._readers[record.type]:
            batch = Batch(rules)
            batch.changes = self._changes
            batch.decide(self.users[rules.name], [record], record.sequence, self.now, {})
            for outgoing in batch.outbox:
                self._append(outgoing)
        return True

    def _send(self):
        for job in self.users["router"].jobs(ROUTER):
            if self._runs("sending") and job.key not in self._started:
                self._started.add(job.key)
                self._unreported.append((send(job, self.now), job.origin))
                return True
        return False

    def _report(self):
        if not (self._runs("reporting") and self._unreported):
            return False
        result, origin = self._unreported.pop(0)
        self._log_input(result, "router", origin)
        return True
