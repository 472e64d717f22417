"""Many workers at once against two replicas of safety, on real servers."""

import asyncio
from contextlib import AsyncExitStack, aclosing, suppress
from dataclasses import replace
from datetime import timedelta
from uuid import uuid4

import pytest

from crosspoll_common import clock
from crosspoll_common.errors import Problem
from crosspoll_events.accounts import UserAdded
from crosspoll_events.envelope import Origin
from crosspoll_events.spending import PREDICTIONS
from crosspoll_events.twin import InferenceRequested
from crosspoll_llm import OverBudget, log_purse
from crosspoll_predictor.twin.state import Inference
from crosspoll_predictor.twin.worker import TwinWorker
from crosspoll_safety import budgets, wiring
from tests.support.models import FakeModels
from tests.support.predictions import settings
from tests.support.servers import drop_schemas, running, tell

CALL = 40_000
BUDGET = settings(safety={"daily_budget_micro_usd": 3 * CALL})


async def start_safety(stack, resources, instance, cap_in_calls):
    terms = {"instance": instance, "monthly_spend_cap_usd": cap_in_calls * CALL / 1e6}
    resources = replace(resources, config=resources.config.model_copy(update=terms))
    service = await stack.enter_async_context(wiring.service(resources))
    await stack.enter_async_context(running(service, resources))


async def spends(resources, user):
    job = Origin(id=str(uuid4()), correlation_id="")
    wallet = log_purse.LogPurse(resources.log, "test", user, job, PREDICTIONS)
    with suppress(OverBudget):
        await wallet.settle(await wallet.reserve(CALL), CALL)
        return True
    return False


async def granted(resources, user, tries):
    return sum(await asyncio.gather(*(spends(resources, user) for _ in range(tries))))


async def test_no_race_and_no_loss_of_state_passes_a_budget_or_the_cap(resources):
    users = ["ana", "ben", "cem", "dee"]
    async with AsyncExitStack() as stack:
        for instance in ("one", "two"):
            await start_safety(stack, resources, instance, cap_in_calls=10)
        for user in users:
            await tell(resources, user, BUDGET)
        assert await granted(resources, "ana", 12) == 3
        rest = await asyncio.gather(*(granted(resources, user, 8) for user in users[1:]))
        assert (sum(rest), max(rest)) == (7, 3)

    await drop_schemas(resources.config.postgres_url.get_secret_value())
    await resources.redis.flushall()
    async with AsyncExitStack() as stack:
        await start_safety(stack, resources, "one", cap_in_calls=11)
        assert await granted(resources, "ana", 3) == 0
        assert await granted(resources, "eve", 3) == 1


async def test_one_person_has_the_whole_cap_only_while_they_are_alone(resources, monkeypatch):
    monkeypatch.setattr(budgets, "_A_MONTH", timedelta(seconds=1))  # So that its end is never near.
    await tell(resources, "ana", UserAdded(operator=True))
    async with AsyncExitStack() as stack:
        await start_safety(stack, resources, "one", cap_in_calls=3)
        assert await granted(resources, "ana", 4) == 3

    await tell(resources, "ben", UserAdded(operator=False))
    async with AsyncExitStack() as stack:
        await start_safety(stack, resources, "one", cap_in_calls=10)
        assert [await spends(resources, "ana") for _ in range(6)] == [True] * 5 + [False]
        assert await spends(resources, "ben")


async def test_without_safety_nothing_is_spent_and_nothing_stays_reserved(resources, monkeypatch):
    await tell(resources, "ana", BUDGET)
    with monkeypatch.context() as impatient:
        impatient.setattr(log_purse, "PATIENCE_SECONDS", 0.3)
        with pytest.raises(Problem, match="did not answer"):
            await spends(resources, "ana")

    async with AsyncExitStack() as stack:
        await start_safety(stack, resources, "one", cap_in_calls=10)
        assert await granted(resources, "ana", 5) == 3


async def test_a_call_whose_result_was_lost_is_not_paid_for_again(resources):
    texts = dict.fromkeys(("frame_id", "prompt_version", "instructions", "context"), "x")
    request = InferenceRequested(changes=(), chain=("claude-haiku",), most=1, **texts)
    job = Inference(request_id="a", request=request, asked_at=clock.now(), unembedded={})
    async with AsyncExitStack() as stack:
        models = stack.enter_context(FakeModels())
        providers = await stack.enter_async_context(aclosing(models.providers()))
        await start_safety(stack, resources, "one", cap_in_calls=10)
        for job_id, calls in (("a", 1), ("a", 1), ("b", 2), ("a", 2)):
            origin = Origin(id=job_id, correlation_id="")
            await TwinWorker(resources.log, providers).infer("ana", origin, job)
            assert len(models.calls) == calls
