"""Whatever the delay between a decision and its publishing, a rebuild finds the order lived."""

from collections import deque
from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from crosspoll_common.batch import Batch
from crosspoll_common.history import History
from crosspoll_common.records import Outgoing, Record
from crosspoll_common.users import User
from crosspoll_events.envelope import new_input
from crosspoll_events.subjects import PARTITIONS, partition_of
from tests.support.diary.rules import RULES, Diary, Noted

pytestmark = pytest.mark.usefixtures("diary_events")

NOW = datetime(2026, 3, 17, tzinfo=UTC)
NEIGHBOUR = next(f"u{n}" for n in range(99) if partition_of(f"u{n}") == partition_of("ana"))
USERS = ("ana", NEIGHBOUR, "ben")

MOVES = st.lists(
    st.tuples(st.just("note"), st.sampled_from(USERS), st.integers(0, 3))
    | st.tuples(st.just("decide"))
    | st.tuples(st.just("publish"), st.sampled_from(USERS))
    | st.tuples(st.just("repeat"), st.integers(0, 99)),
    max_size=60,
)
quick = settings(max_examples=200, suppress_health_check=list(HealthCheck))


class Life:
    def __init__(self, moves):
        self.log, self.unread, self.sent = [], deque(), []
        self.outbox = {partition_of(user): deque() for user in USERS}
        self.users = {user: User(user, Diary()) for user in USERS}
        self.checkpoint = 0
        for move, *arguments in moves:
            getattr(self, move)(*arguments)

    def append(self, outgoing):
        self.log.append(Record.parse(len(self.log) + 1, outgoing.subject, outgoing.body))

    def note(self, user, echoes):
        note = Noted(text=str(len(self.log)), echoes=echoes)
        self.append(Outgoing.of(new_input(note, user=user, time=NOW, source="test")))
        self.unread.append(self.log[-1])

    def decide(self):
        if self.unread:
            record, batch = self.unread.popleft(), Batch(RULES)
            batch.decide(self.users[record.user], [record], record.sequence, NOW, {})
            self.outbox[record.partition] += batch.outbox
            self.checkpoint = record.sequence

    def publish(self, user):
        if lane := self.outbox[partition_of(user)]:
            self.sent.append(lane.popleft())
            self.append(self.sent[-1])

    def repeat(self, index):
        if self.sent:
            self.append(self.sent[index % len(self.sent)])


def rebuilt(log, mark):
    start = dict.fromkeys(range(PARTITIONS), 0)
    history = History("diary", consumes={"noted"}, emits={"echoed"}, checkpoints=start)
    steps = history.read(log)
    users, batch = {user: User(user, Diary()) for user in USERS}, Batch(RULES)
    for sequence, name, record, outputs in [*steps, *history.finish(dict.fromkeys(start, mark))]:
        batch.replay(users[name], [record] if record else [], sequence, outputs)
    return users, history


@quick
@given(MOVES)
def test_a_rebuild_up_to_the_mark_equals_live(moves):
    life = Life(moves)
    for user in USERS:
        while life.outbox[partition_of(user)]:
            life.publish(user)
    users, _ = rebuilt(life.log, mark=life.checkpoint)
    assert users == life.users


@quick
@given(MOVES)
def test_without_a_mark_it_stops_just_before_the_first_cause_that_lacks_outputs(moves):
    life = Life(moves)
    users, history = rebuilt(life.log, mark=0)
    published = {outgoing.id for outgoing in life.sent}
    begun = {event.id for events in history.unfinished.values() for event in events}
    echoes = sum(line.startswith("echo") for user in users.values() for line in user.state.lines)
    assert echoes == len(published - begun)
    for name, user in users.items():
        assert user.state.lines == life.users[name].state.lines[: len(user.state.lines)]
    for partition, lane in life.outbox.items():
        if lane:
            first_missing = Record.parse(0, lane[0].subject, lane[0].body).event()
            assert history.checkpoints[partition] < first_missing.cause.sequence
