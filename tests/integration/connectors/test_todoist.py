from datetime import datetime

import pytest

from crosspoll_collector.connectors.todoist import CONNECTOR
from crosspoll_common.errors import Problem
from tests.support import errands
from tests.support.outside import Reply
from tests.support.todoist import FakeTodoist, task

YESTERDAY, TODAY = "2026-05-31T07:00:00.000000Z", "2026-06-01T07:00:00.000000Z"


@pytest.fixture
def todoist():
    with FakeTodoist() as fake:
        yield fake


async def read(todoist, **options):
    options = {"token": todoist.token} | options
    return await errands.read(CONNECTOR, options, config=todoist.config, zone="Europe/Berlin")


async def test_tasks_come_with_their_project_and_priority(todoist):
    todoist.projects += [{"id": "p", "name": "Budget\n2027"}]
    todoist.tasks = [
        task("1", "Send [the figures](https://example.com/f)", project_id="p", priority=4),
        task("2", "Call", priority=2),
        task("3", "Tidy"),
    ]
    reading = await read(todoist)
    assert (reading.kind, reading.name) == ("todo", "Todoist")
    assert {(t.title, t.projects, t.priority) for t in reading.tasks} == {
        ("Send the figures", ("Budget 2027",), 1),
        ("Call", (), 3),
        ("Tidy", (), 0),
    }


@pytest.mark.parametrize(
    ("when", "due", "all_day"),
    [
        ({}, None, False),
        ({"due": "2026-06-02"}, "2026-06-02T00:00+02", True),
        ({"due": "2026-06-02T14:00:00"}, "2026-06-02T14:00+02", False),
        ({"due": "2026-06-02T14:00:00Z", "zone": "Asia/Tokyo"}, "2026-06-02T14:00Z", False),
        ({"due": "2026-06-02T14:00:00", "zone": "Asia/Tokyo"}, "2026-06-02T14:00+09", False),
        ({"deadline": "2026-06-05"}, "2026-06-05T00:00+02", True),
        ({"due": "2026-06-09", "deadline": "2026-06-05"}, "2026-06-05T00:00+02", True),
        ({"due": "2026-06-05T14:00:00", "deadline": "2026-06-05"}, "2026-06-05T14:00+02", False),
    ],
)
async def test_a_task_is_due_at_its_date_or_an_earlier_deadline(todoist, when, due, all_day):
    todoist.tasks = [task("1", "Pay", **when)]
    [found] = (await read(todoist)).tasks
    assert (found.due, found.all_day) == (due and datetime.fromisoformat(due), all_day)


async def test_a_task_keeps_its_id_when_it_is_completed(todoist):
    todoist.tasks = [task("1", "Pay")]
    [before] = (await read(todoist)).tasks
    todoist.tasks = []
    todoist.completed = [
        task("1", "Pay", completed_at=TODAY),
        task("2", "Long ago", completed_at="2026-04-01T07:00:00Z"),
    ]
    [after] = (await read(todoist)).tasks
    assert (after.id, after.completed) == (before.id, True)
    assert after.completed_at == datetime.fromisoformat(TODAY)


async def test_a_reopened_task_is_open(todoist):
    todoist.tasks, todoist.completed = [task("1", "Pay")], [task("1", "Pay", completed_at=TODAY)]
    assert [found.completed for found in (await read(todoist)).tasks] == [False]


async def test_a_recurring_task_and_its_completions_do_not_hide_each_other(todoist):
    todoist.tasks = [task("1", "Water", "2026-06-02", recurring=True)]
    todoist.completed = [task("1", "Water", completed_at=at) for at in (YESTERDAY, TODAY)]
    tasks = {found.id: found for found in (await read(todoist)).tasks}
    assert [found.completed for found in tasks.values()] == [False, True, True]
    assert all(found.recurring for found in tasks.values())


async def test_every_cursor_is_followed_and_order_is_no_change(todoist):
    todoist.page_size = 2
    todoist.tasks = [task(f"o{n}", "Open") for n in range(5)]
    todoist.completed = [task(f"d{n}", "Done", completed_at=TODAY) for n in range(3)]
    before = await read(todoist)
    todoist.tasks.reverse()
    todoist.completed.reverse()
    assert len(before.tasks) == 8
    assert await read(todoist) == before


async def test_a_malformed_task_costs_only_itself(todoist):
    todoist.tasks = [task("1", "Never", "2026-02-30"), None, task("2", "Fine", novelty=1)]
    reading = await read(todoist)
    assert [found.title for found in reading.tasks] == ["Fine"]
    assert len(reading.warnings) == 2


@pytest.mark.parametrize(
    ("replies", "words"),
    [
        ([Reply(status=429)], "too often"),
        ([Reply({"results": []}), Reply({"results": []}), Reply(status=503)], "out of order"),
        ([Reply({"results": []}), Reply({})], "not what its API should send"),
        ([Reply({"results": [], "next_cursor": "again"})] * 50, "over 50 pages"),
    ],
)
async def test_a_failure_never_reads_as_a_shorter_list(todoist, replies, words):
    todoist.scripted = list(replies)
    with pytest.raises(Problem, match=words):
        await read(todoist)


async def test_a_wrong_token_is_explained_and_not_repeated(todoist):
    with pytest.raises(Problem, match="does not accept the token") as raised:
        await read(todoist, token="old-s3cret")
    assert "s3cret" not in str(raised.value)
