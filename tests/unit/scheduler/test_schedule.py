"""The scheduler's rules on a virtual clock. Stand-ins end the runs."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest
from hypothesis import given as for_all
from hypothesis import settings as trying
from hypothesis import strategies as st

from crosspoll_common.batch import Batch
from crosspoll_common.history import History
from crosspoll_common.parking import inputs_of, outputs_of
from crosspoll_common.simulation import Simulation
from crosspoll_common.testing import given
from crosspoll_common.users import User
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.cards import CardAnswered
from crosspoll_events.cases import CaseAnswered, CaseDeleted, CaseOpened, Inquiry
from crosspoll_events.envelope import Retention
from crosspoll_events.ingestion import IngestionFinished, InterestAdded
from crosspoll_events.knowledge import DocumentIndexed
from crosspoll_events.learning import LearningEnded, LearningStarted
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.scheduling import (
    TASKS,
    LearningCameDue,
    LearningPlanned,
    LearningQueued,
    LearningRequested,
    LearningSkipped,
    LearningTimedOut,
    SafeguardsRead,
)
from crosspoll_events.settings import LearningSettings, Settings
from crosspoll_learning_scheduler.rules import RULES
from crosspoll_learning_scheduler.state import ReadingWanted
from tests.support.cases import ROUTE

START = datetime(2026, 3, 17, 9, tzinfo=UTC)
QUIET, BUSY = SafeguardsRead(cpu_percent=5), SafeguardsRead(cpu_percent=90)
OPENED = CaseOpened(case_id="c", inquiry=Inquiry(question="Why?"))
ANSWERED = CaseAnswered(case_id="c", route=ROUTE)
DOCUMENT = DocumentIndexed(
    edition="e", document_id="d", title="Lease", url="", digest="", size=1, passages=1
)
FEED = InterestAdded(interest_id="i", kind="feed", label="example.com")
A_CARD_ANSWERED = CardAnswered(card_id="card", answer="accept")


def setting(**learning):
    return SettingsChanged(settings=Settings(learning=LearningSettings(**learning)))


def ended(started, problem=""):
    return LearningEnded(run_id=started.run_id, task=started.task, problem=problem)


def due(*past):
    """A schedule at the moment when its first task is due, and the machine is to be read."""
    return given(RULES, *past, now=START).when_due()


class Life:
    """One person's machine, on which ingestion takes no time, and any other run a minute."""

    def __init__(self, *past):
        self.machine, self.failing = QUIET, set()
        self.simulation = Simulation([RULES], {RULES.name: self._work}, START)
        self.simulation.tell(*past)

    def _work(self, job, now):
        if isinstance(job.request, ReadingWanted):
            return self.machine
        return IngestionFinished(run_id=job.request.run.id)

    @property
    def schedule(self):
        return self.simulation.users[RULES.name].state.schedule

    def lasts(self, **duration):
        simulation = self.simulation
        end = simulation.now + timedelta(**duration)
        while simulation.now < end:
            if run := self.schedule.running:
                simulation.run_until(simulation.now + timedelta(minutes=1))
                problem = "No." * (run.task in self.failing)
                simulation.tell(LearningEnded(run_id=run.id, task=run.task, problem=problem))
            else:
                wake = max(simulation.users[RULES.name].due(RULES) or end, simulation.now)
                simulation.run_until(min(wake + timedelta(seconds=1), end))
        return self

    def starts(self, task=None):
        started = self.simulation.events(LearningStarted)
        return [event for event in started if task in (None, event.data.task)]

    def counts(self):
        return Counter(event.data.task for event in self.starts())


def test_in_a_quiet_week_each_task_runs_as_often_as_it_is_set_to():
    life = Life(ANSWERED, FEED).lasts(days=7, minutes=50)
    assert life.counts() == {
        "ingestion": 28,
        "cleanup": 7,
        "patterns": 7,
        "skills": 1,
        "prompts": 1,
    }


def test_someone_with_nothing_to_learn_from_costs_no_timer_and_no_event():
    nobody = given(RULES, setting(), now=START).when(A_CARD_ANSWERED)
    nobody.then_nothing()
    assert (nobody.due, nobody.jobs) == (None, [])


@pytest.mark.parametrize(
    ("material", "tasks"), [(DOCUMENT, ["cleanup"]), (ANSWERED, ["patterns", "skills", "prompts"])]
)
def test_a_task_is_planned_once_it_has_material_and_is_not_due_at_once(material, tasks):
    schedule = given(RULES, material, now=START)
    assert [planned.task for planned in schedule.then(LearningPlanned).tasks] == tasks
    assert schedule.due == START + timedelta(days=1)


def test_the_timer_stops_once_the_last_case_has_expired():
    life = Life(ANSWERED)
    expired = HistoryExpired(before={Retention.FEEDBACK: START + timedelta(hours=1)})
    RULES.forget(life.simulation.users[RULES.name].state, expired)
    assert not life.lasts(days=2).starts()
    assert life.schedule.plan == ()


def test_after_a_sleep_each_overdue_task_catches_up_once_and_in_order():
    life = Life(ANSWERED, FEED)
    life.simulation.sleep_until(START + timedelta(days=30))
    assert [event.data.task for event in life.lasts(hours=5).starts()] == list(TASKS)


def test_failures_back_off_up_to_the_interval_and_a_success_ends_that():
    life = Life(DOCUMENT)
    life.failing = {"cleanup"}
    life.lasts(days=4)
    life.failing = set()
    life.lasts(days=2)
    pauses = [(b.time - a.time) // timedelta(minutes=1) - 1 for a, b in pairwise(life.starts())]
    assert pauses[:9] == [15, 30, 60, 120, 240, 480, 960, 1_440, 1_440]
    assert life.schedule.plan[0].failures == 0


def test_a_task_that_keeps_failing_does_not_hold_up_the_others():
    life = Life(DOCUMENT, ANSWERED)
    life.failing = {"cleanup"}
    assert life.lasts(days=3, hours=1).counts()["patterns"] == 3


@pytest.mark.parametrize(
    ("reading", "limits", "reason", "said"),
    [
        ({"cpu_percent": 50}, {}, "cpu", "at 50%, and learning.max_cpu_percent is 50"),
        ({"cpu_percent": 1, "battery_percent": 30}, {}, "battery", "at 30%"),
        ({"cpu_percent": 1, "shared_with": 5}, {}, "crowded", "Other people"),
        ({"cpu_percent": 49.9, "battery_percent": 31, "shared_with": 4}, {}, None, ""),
        ({"cpu_percent": 100}, {"max_cpu_percent": 100}, None, ""),
        ({"cpu_percent": 1, "battery_percent": 0}, {"min_battery_percent": 0}, None, ""),
        ({"cpu_percent": 1}, {"min_battery_percent": 100}, None, ""),
    ],
)
def test_the_machine_decides_whether_a_task_starts(reading, limits, reason, said):
    schedule = due(setting(**limits), DOCUMENT).when(SafeguardsRead(**reading))
    if reason:
        skipped = schedule.then(LearningSkipped)
        assert (skipped.tasks, skipped.reason) == (("cleanup",), reason)
        assert said in skipped.explanation
        assert schedule.now < schedule.due <= schedule.now + timedelta(minutes=5)
    else:
        assert not schedule.then(LearningStarted).asked


def test_it_waits_until_the_person_has_been_idle_for_long_enough():
    schedule = due(setting(idle_min=30), DOCUMENT).when(A_CARD_ANSWERED, QUIET)
    assert schedule.then(LearningSkipped).reason == "in_use"
    assert schedule.due == schedule.now + timedelta(minutes=30)
    schedule.when_due().when(QUIET).then(LearningStarted)


@pytest.mark.parametrize("closing", [ANSWERED, CaseDeleted(case_id="c"), None])
def test_it_waits_for_an_open_case_unless_that_is_stuck(closing):
    schedule = due(DOCUMENT).when(OPENED, QUIET)
    assert schedule.then(LearningSkipped).reason == "in_use"
    schedule.when(closing) if closing else schedule.after(hours=1)
    schedule.when_due().when(QUIET).then(LearningStarted)


def test_a_machine_that_stays_busy_is_tried_hourly_and_fills_no_log():
    life = Life(DOCUMENT, ANSWERED)
    life.machine = BUSY
    before = len(life.lasts(days=2).simulation.log)
    assert len(life.lasts(days=1).simulation.log) - before <= 3 * 49
    assert not life.starts()
    life.machine = QUIET
    assert life.lasts(minutes=65).counts() == {"cleanup": 1, "patterns": 1}


def test_users_who_were_skipped_together_come_back_apart():
    assert len({due(DOCUMENT).when(BUSY).due for _ in range(5)}) == 5


def test_new_settings_take_effect_at_once():
    schedule = due(DOCUMENT).when(BUSY, setting(max_cpu_percent=95))
    assert schedule.due == schedule.now
    assert schedule.when(setting(cleanup_hours=48)).due == START + timedelta(hours=48)
    assert schedule.when(setting(enabled=False)).due is None


def test_a_repeated_firing_or_reading_starts_nothing_more():
    schedule = due(DOCUMENT).when(QUIET)
    started = schedule.then(LearningStarted)
    schedule.when(LearningCameDue(), QUIET).then_nothing()
    schedule.when(ended(started), LearningCameDue(), QUIET).then_nothing()
    schedule.when(ended(started, "Again.")).then_nothing()


def test_a_run_that_never_ends_times_out_and_is_tried_again():
    schedule = due(DOCUMENT).when(QUIET)
    first = schedule.then(LearningStarted)
    assert "knowledge" in schedule.when_due().then(LearningTimedOut, LearningPlanned).problem
    assert schedule.due == schedule.now + timedelta(minutes=15)
    second = schedule.when_due().when(QUIET).then(LearningStarted)
    schedule.when(ended(first)).then_nothing()
    assert schedule.state.schedule.running.id == second.run_id


def test_a_run_is_not_timed_out_for_the_time_that_the_host_slept():
    schedule = due(DOCUMENT).when(QUIET)
    schedule.after(hours=9).when_due().then_nothing()
    schedule.when_due().then(LearningTimedOut, LearningPlanned)


def test_what_is_asked_for_runs_at_once_and_in_turn_whatever_the_safeguards_say():
    schedule = given(RULES, setting(enabled=False), OPENED, now=START)
    schedule.when(LearningRequested(tasks=("skills", "cleanup")))
    schedule.then(LearningQueued, LearningQueued, LearningStarted)
    first = schedule.decisions[-1]
    schedule.when(LearningRequested(tasks=("skills",))).then_nothing()
    second = schedule.when(ended(first, "No.")).then(LearningStarted)
    assert [(run.task, run.asked) for run in (first, second)] == [
        ("cleanup", True),
        ("skills", True),
    ]
    schedule.when(ended(second)).then_nothing()
    assert schedule.due is None


def test_ingestion_hands_over_to_the_next_run():
    life = Life(FEED, LearningRequested(tasks=("ingestion", "cleanup")))
    assert [event.data.task for event in life.starts()] == ["ingestion", "cleanup"]
    assert life.schedule.plan[0].due_at == START + timedelta(hours=6)


def rebuilt(log):
    history = History(
        RULES.name,
        consumes=inputs_of(RULES),
        emits=outputs_of(RULES),
        checkpoints={log[0].partition: 0},
    )
    user, batch = User("owner", RULES.state()), Batch(RULES)
    steps = history.read(log) + history.finish({log[0].partition: len(log)})
    for sequence, _, record, outputs in steps:
        batch.replay(user, [record] if record else [], sequence, outputs)
    return user.state


STEPS = st.one_of(
    st.sampled_from([OPENED, ANSWERED, FEED, A_CARD_ANSWERED, QUIET, BUSY, LearningCameDue()]),
    st.builds(setting, enabled=st.booleans(), cleanup_hours=st.integers(1, 48)),
    st.builds(LearningRequested, tasks=st.sets(st.sampled_from(TASKS)).map(tuple)),
    st.tuples(st.sampled_from(["lasts", "sleeps", "hangs"]), st.integers(1, 30 * 60)),
)


@trying(max_examples=40)
@for_all(st.lists(STEPS, max_size=12))
def test_whatever_happens_runs_take_turns_and_a_rebuild_equals_live(steps):
    life = Life(DOCUMENT)
    simulation = life.simulation
    for step in steps:
        match step:
            case "lasts", minutes:
                life.lasts(minutes=minutes)
            case "sleeps", minutes:
                simulation.sleep_until(simulation.now + timedelta(minutes=minutes))
            case "hangs", minutes:
                simulation.run_until(simulation.now + timedelta(minutes=minutes))
            case _:
                simulation.tell(step)
    life.lasts(minutes=10)

    started, over = set(), set()
    for event in simulation.events(LearningStarted, LearningEnded, LearningTimedOut):
        if isinstance(run := event.data, LearningStarted):
            assert started == over, "another is still running"
            assert run.run_id not in started
            started.add(run.run_id)
        else:
            over.add(run.run_id)
    assert {event.data.run_id for event in simulation.events(LearningQueued)} <= started
    assert rebuilt(simulation.log) == simulation.users[RULES.name].state
