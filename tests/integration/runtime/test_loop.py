import asyncio
from dataclasses import replace
from datetime import timedelta

import pytest

from crosspoll_common import clock
from crosspoll_common.log import EventLog
from crosspoll_common.records import Outgoing
from crosspoll_events.envelope import Cause, new_input
from tests.support.diary.rules import NOTES, RULES, DiaryWoke, Echoed, ErrandRun, Noted
from tests.support.servers import eventually, logged


async def test_a_decision_is_applied_straight_after_its_cause_though_logged_later(world):
    for text in "abc":
        await world.note(text)
    async with world.running():
        assert await world.until("echo c") == ["a", "echo a", "b", "echo b", "c", "echo c"]
        await world.until_echoed("c")
        assert (await world.verify())["equal"]
    order = [event.type for event in await logged(world.resources, Noted, Echoed)]
    assert order == ["noted"] * 3 + ["echoed"] * 3


async def test_a_decision_names_its_cause_and_its_place(world):
    sequence = await world.note("a", echoes=2)
    async with world.running():
        await world.until_echoed("a")
    note, *echoes = await logged(world.resources, Noted, Echoed)
    assert [echo.cause for echo in echoes] == [
        Cause(id=note.id, sequence=sequence, index=index, count=2) for index in (1, 2)
    ]
    assert {echo.correlation_id for echo in echoes} == {note.id}


async def test_each_user_keeps_their_order_across_many_batches(world):
    users, texts = [f"user{n}" for n in range(12)], [str(n) for n in range(50)]

    async def write(user):
        for text in texts:
            await world.note(text, user)

    async with world.running():
        await asyncio.gather(*map(write, users))
        for user in users:
            assert await world.until_echoed(texts[-1], user) == texts
        assert (await world.verify())["equal"]


async def test_a_loop_that_falls_far_behind_loses_nothing_in_catching_up(world, monkeypatch):
    monkeypatch.setattr("crosspoll_common.loop.FAR_BEHIND", 3)
    monkeypatch.setattr("crosspoll_common.reader.PULL_MESSAGES", 2)
    texts = [str(n) for n in range(80)]
    async with world.running() as runner:
        await world.note("first", echoes=0)
        await world.until("first")
        async with runner._loop.between_batches():
            for text in texts[:60]:
                await world.note(text, echoes=0)
        for text in texts[60:]:
            await world.note(text, echoes=0)
        assert await world.until(texts[-1]) == ["first", *texts]


@pytest.mark.parametrize("fails", [False, True])
async def test_a_batch_is_decided_while_the_last_goes_out_and_committed_only_after(
    world, monkeypatch, fails
):
    send, released, decided = EventLog.send, asyncio.Event(), []

    async def held(log, outgoing, *more):
        if outgoing.subject.endswith(Echoed.name) and not released.is_set():
            await released.wait()
            if fails:
                raise ConnectionError
        return await send(log, outgoing, *more)

    def decide(state, event, now):
        decided.append(event.data.text)
        return RULES.decide(state, event, now)

    async def errand(user, job):
        return ErrandRun(text=" ".join(await world.lines()))

    monkeypatch.setattr(EventLog, "send", held)
    world.errand = errand
    async with world.running(rules=replace(RULES, decide=decide)):
        await world.note("a")
        await world.until("echo a")
        await world.note("b", errand=True)
        await eventually(lambda: "b" in decided)
        await asyncio.sleep(0.1)  # For a commit that must not come.
        meanwhile = await world.lines(), list(world.errands_started)
        released.set()
        assert meanwhile == (["a", "echo a"], [])
        assert await world.until_echoed("b") == ["a", "b"]
        [result, *_] = await eventually(lambda: logged(world.resources, ErrandRun))
        assert result.data.text == "a echo a b echo b"


async def test_an_event_that_is_in_the_log_twice_counts_once(world):
    note = new_input(Noted(text="a"), user="ana", time=clock.now(), source="test")
    decided = note.model_copy(
        update={
            "id": "b",
            "data": Noted(text="b"),
            "cause": Cause(id="a", sequence=1, index=1, count=1),
        }
    )
    for attempt in range(2):  # Under new message ids, as if the server had forgotten the first.
        for event in (note, decided):
            await world.log.send(Outgoing.of(event)._replace(id=f"{event.id}-{attempt}"))
    await world.note("last", echoes=0)
    async with world.running():
        assert await world.until("last") == ["a", "echo a", "b", "echo b", "last"]
        assert (await world.verify())["equal"]


async def test_a_timer_fires_as_an_event_and_not_before_it_is_due(world):
    async with world.running():
        alarm = clock.now() + timedelta(seconds=0.3)
        await world.note("a", alarm=alarm)
        [firing] = await eventually(lambda: logged(world.resources, DiaryWoke))
    assert firing.time >= alarm
    assert not firing.data.overslept


async def test_ticks_that_were_missed_collapse_into_one_that_says_so(world):
    async with world.running():
        soon = clock.now() + timedelta(days=1)
        for text in "abc":
            await world.note(text, alarm=soon)
        await world.until("echo c")
    await world.postgres.execute(
        "UPDATE diary.states SET due_at = now() - interval '1 day', state = $1",
        '{"alarms": ["2020-01-01T01:00:00Z", "2020-01-01T02:00:00Z", "2020-01-01T03:00:00Z"]}',
    )
    async with world.running():
        await eventually(lambda: logged(world.resources, DiaryWoke))
        await world.note("after")
        await world.until("after")
    assert [firing.data.overslept for firing in await logged(world.resources, DiaryWoke)] == [True]


async def test_one_users_slow_work_delays_nobody(world):
    released = asyncio.Event()

    async def errand(user, job):
        if user == "ana":
            await released.wait()
        return ErrandRun(text=job.request.text)

    world.errand = errand
    async with world.running():
        await world.note("slow", errand=True)
        await world.note("next")
        await world.note("quick", "ben", errand=True)
        await world.until("ran quick", "ben")
        assert "ran slow" not in await world.until("echo next")
        released.set()
        await world.until("ran slow")


async def test_work_that_fails_or_overruns_is_tried_again(world):
    async def errand(user, job):
        match len(world.errands_started):
            case 1:
                raise ConnectionError
            case 2:
                await asyncio.Future()
        return ErrandRun(text=job.request.text)

    world.errand = errand
    async with world.running():
        await world.note("a", errand=True)
        await world.until("ran a")
    [note, result] = await logged(world.resources, Noted, ErrandRun)
    assert (result.cause.id, result.correlation_id) == (note.id, note.id)
    assert world.errands_started == ["a"] * 3


async def test_work_is_not_done_again_because_its_result_could_not_be_logged(world, monkeypatch):
    append, refusals = EventLog.append, [ConnectionError()]

    async def flaky(log, event):
        if event.type == ErrandRun.name and refusals:
            raise refusals.pop()
        return await append(log, event)

    monkeypatch.setattr(EventLog, "append", flaky)
    async with world.running():
        await world.note("a", errand=True)
        await world.until("ran a")
    assert (refusals, world.errands_started) == ([], ["a"])


async def test_work_that_was_cut_short_is_taken_up_by_the_next_owner(world, monkeypatch):
    monkeypatch.setattr("crosspoll_common.runner.DRAIN_SECONDS", 0.2)
    finish, world.errand = world.errand, lambda user, job: asyncio.Future()
    async with world.running():
        await world.note("a", errand=True)
        await eventually(lambda: world.errands_started)
    world.errand = finish
    async with world.running("two"):
        assert await world.until("ran a") == ["a", "echo a", "ran a"]


async def test_a_row_that_is_removed_and_put_back_in_one_batch_stays(world):
    def keep_the_latest(event):
        if isinstance(event.data, Noted):
            yield NOTES.delete("latest")
            yield NOTES.put("latest", text=event.data.text)

    async with world.running(rules=replace(RULES, project=keep_the_latest)):
        for text in ("first", "second"):
            await world.note(text)
            await world.until(text)

    assert await world.postgres.fetchval("SELECT array_agg(text) FROM diary.notes") == ["second"]
