"""The short form of `make chaos`, and proof that it can fail."""

import shutil

import pytest

from tests.chaos import faults
from tests.chaos.deployment import IN_THREE, TOGETHER, deployed, new_folder
from tests.chaos.run import Run, schedule
from tests.chaos.troubles import TROUBLES

# Every fault but the kill of all services, doubled up where one does not hide the other.
SHORT_FORM = (
    (faults.kill_service, faults.flush_redis),
    TROUBLES,
    (faults.drop_database,),
    (faults.freeze_service, faults.restart_postgres),
    (faults.add_replica,),
    (faults.kill_nats_leader,),
    (faults.duplicate_events, faults.bad_events),
    (faults.drain_service,),
)


@pytest.fixture
def folder(tmp_path):
    folder = new_folder()
    yield folder
    for log in folder.glob("*.log"):
        shutil.copy(log, tmp_path)
    shutil.rmtree(folder)


def test_every_promise_holds_through_every_fault(folder):
    with deployed(folder, IN_THREE, forked=True) as deployment:
        outcome = Run(deployment, seed=1, users=10).through(SHORT_FORM)
    assert outcome.violations == []
    assert all(outcome.counts.values()), "the load must reach every path that is checked"


@pytest.mark.parametrize(
    ("guard", "fault", "rule"),
    [
        ("duplicate-detection", faults.duplicate_events, "one_verdict"),
        ("counter-reload", faults.flush_redis, "limits_hold"),
    ],
)
def test_a_run_fails_without_its_guard(folder, guard, fault, rule):
    with deployed(folder, TOGETHER, replicas=1, without=guard) as deployment:
        outcome = Run(deployment, seed=1, users=2, with_errands=False).through([(fault,)] * 3)
    assert rule in {violation.rule for violation in outcome.violations}


def test_a_seed_fixes_the_order_of_the_faults():
    assert schedule(1, rounds=2) == schedule(1, rounds=2) != schedule(2, rounds=2)
