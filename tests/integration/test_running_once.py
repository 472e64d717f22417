"""An action that is unsafe to repeat, under crashes and rival owners, on a real log."""

import asyncio
from datetime import timedelta

import pytest

from crosspoll_common import clock
from crosspoll_events.actions import ActionRequested
from crosspoll_events.envelope import Origin
from crosspoll_router import running
from crosspoll_router.acting import Execution
from crosspoll_router.executors import Arguments, Done, Executor
from crosspoll_router.running import ActionRunner
from tests.support.manual import samples


class Payments:
    def __init__(self):
        self.made, self.begun, self.may_end = [], asyncio.Event(), asyncio.Event()

    async def pay(self, _, occasion):
        self.made.append(occasion.card_id)
        self.begun.set()
        await self.may_end.wait()
        return Done("Paid.")


@pytest.fixture
def payments(monkeypatch):
    payments = Payments()
    monkeypatch.setattr(running, "load_executor", lambda _: Executor("", Arguments, payments.pay))
    return payments


def run(resources, card_id, made_at=None, **arguments):
    run_by = clock.now() + timedelta(minutes=10)
    request = ActionRequested(
        card_id=card_id, title="", command="x", arguments=arguments, run_by=run_by
    )
    job = Execution(
        request=request, card_made_at=made_at or clock.now(), timezone="UTC", channels={}
    )
    return ActionRunner(resources, None).run("ana", Origin(id="o", correlation_id="c"), job)


async def test_after_a_crash_half_way_the_outcome_is_unknown_and_it_is_not_repeated(
    resources, payments
):
    crashing = asyncio.create_task(run(resources, "a"))
    await payments.begun.wait()
    crashing.cancel()
    payments.may_end.set()

    assert (await run(resources, "a")).outcome == "unknown"
    assert payments.made == ["a"]


async def test_of_rival_owners_one_runs_each_action(resources, payments):
    payments.may_end.set()
    results = await asyncio.gather(*(run(resources, card) for card in "abc" * 4))

    assert sorted(payments.made) == ["a", "b", "c"]
    assert sorted(result.card_id for result in results if result.outcome == "done") == [
        "a",
        "b",
        "c",
    ]


async def test_a_card_from_before_a_restore_may_have_run_and_so_does_not(resources, payments):
    payments.may_end.set()
    await resources.log.set_loaded_at(restored := clock.now())

    assert (await run(resources, "old", restored - timedelta(hours=1))).outcome == "unknown"
    assert (await run(resources, "new")).outcome == "done"
    assert payments.made == ["new"]


async def test_an_executor_that_breaks_is_not_taken_to_have_done_nothing(resources, monkeypatch):
    async def broken(*_):
        raise KeyError("a secret")

    monkeypatch.setattr(running, "load_executor", lambda _: Executor("", Arguments, broken))
    result = await run(resources, "a")

    assert (result.outcome, "secret" in result.report) == ("unknown", False)


async def test_the_manuals_executor_runs(resources, monkeypatch):
    scope = {}
    exec(samples("actions.md")[-1], scope)
    monkeypatch.setattr(running, "load_executor", lambda _: scope["DIM"])

    assert (await run(resources, "a", percent=20)).report == "The lights are at 20%."
    assert (await run(resources, "b", percent=200)).outcome == "failed"
