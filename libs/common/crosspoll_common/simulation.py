"""The production rules on a virtual clock, with no server. `preview` and tests run on it."""

from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any

from crosspoll_common.batch import Batch
from crosspoll_common.projection import Changes, Row, Table
from crosspoll_common.records import Outgoing, Record
from crosspoll_common.rules import Job, Rules
from crosspoll_common.users import User
from crosspoll_events.envelope import Envelope, Event, Origin, new_input

InstantWorker = Callable[[Job, datetime], Event]


class Simulation:
    """One user's life. Work takes no time, and a bad event raises instead of being parked."""

    def __init__(
        self,
        services: Sequence[Rules[Any]],
        workers: Mapping[str, InstantWorker],
        start: datetime,
        user: str = "owner",
    ) -> None:
        self.now = start
        self.log: list[Record] = []
        self.users = {rules.name: User(user, rules.state()) for rules in services}
        self.services, self._workers, self._user = services, workers, user
        self._readers: dict[str, list[Rules[Any]]] = defaultdict(list)
        for rules in services:
            for kind in rules.consumes:
                self._readers[kind.name].append(rules)
        self._unread: deque[Record] = deque()
        self._started: set[str] = set()
        self._changes = Changes()

    def tell(self, *inputs: Event) -> None:
        """Log inputs now, and let all that follows from them happen."""
        for data in inputs:
            self._log_input(data, "gateway")
        self._settle()

    def run_until(self, end: datetime) -> None:
        """Fire every timer that is due before `end`, each at its time."""
        while timers := [(due, rules) for rules in self.services if (due := self._due(rules, end))]:
            due, rules = min(timers, key=lambda timer: timer[0])
            assert rules.timer
            self.now = max(self.now, due)
            self._log_input(rules.timer.fires(overslept=due < self.now), rules.name)
            self._settle()
            if self._due(rules, end) == due:
                raise RuntimeError(f"the {rules.name} timer is still due after firing")
        self.now = max(self.now, end)

    def sleep_until(self, end: datetime) -> None:
        """The host is off: time passes, or is set back, and no timer fires."""
        self.now = end

    def rows(self, table: Table) -> list[Row]:
        blank = dict.fromkeys(table.columns)
        return [blank | row for row in self._changes.puts[table].values()]

    def events(self, *kinds: type[Event]) -> list[Envelope[Any]]:
        names = {kind.name for kind in kinds}
        return [record.event() for record in self.log if record.type in names]

    def _due(self, rules: Rules[Any], end: datetime) -> datetime | None:
        due = self.users[rules.name].due(rules)
        return due if due and due < end else None

    def _settle(self) -> None:
        while self._unread:
            record = self._unread.popleft()
            for rules in self._readers[record.type]:
                batch = Batch(rules)
                batch.changes = self._changes
                batch.decide(self.users[rules.name], [record], record.sequence, self.now, {})
                for outgoing in batch.outbox:
                    self._append(outgoing)
                self._work(rules)

    def _work(self, rules: Rules[Any]) -> None:
        for job in self.users[rules.name].jobs(rules):
            if job.key not in self._started:
                self._started.add(job.key)
                self._log_input(self._workers[rules.name](job, self.now), rules.name, job.origin)

    def _log_input(self, data: Event, source: str, after: Origin | None = None) -> None:
        event = new_input(data, user=self._user, time=self.now, source=source, after=after)
        self._append(Outgoing.of(event))

    def _append(self, outgoing: Outgoing) -> None:
        record = Record.parse(len(self.log) + 1, outgoing.subject, outgoing.body)
        self.log.append(record)
        self._unread.append(record)
