from datetime import UTC, datetime

import pytest

from crosspoll_common.errors import Problem
from crosspoll_events.agenda import Task
from tests.unit.readers.samples import SAVED_AS, calendar, read, todo


def listed(text: str | bytes) -> tuple[Task, ...]:
    return read(text, zone="Europe/Berlin", filename="todo.txt").tasks


def due(task: Task) -> str:
    return f"{task.due:%m-%d %H:%M}" if task.due else ""


def test_a_line_gives_its_title_priority_projects_and_day() -> None:
    (task,) = listed("(B) 2026-11-20 Send figures +budget @desk due:2026-12-04 rec:1m t:2026-12-01")
    assert task == Task(
        id=task.id,
        title="Send figures",
        due=datetime(2026, 12, 3, 23, tzinfo=UTC),
        all_day=True,
        priority=2,
        projects=("budget",),
        recurring=True,
    )


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_a_list_reads_the_same_however_it_was_saved(saved_as: str) -> None:
    text = "(A) Call Zoë due:2026-12-04  \r\n\r\nBuy milk\r\n"
    assert [task.title for task in listed(SAVED_AS[saved_as](text))] == ["Call Zoë", "Buy milk"]


@pytest.mark.parametrize(
    "title",
    [
        "Read https://example.com/?due:soon at 10:30",
        "Ask @bo about the +garage sale",
        "Call +15550100",
        "X marks the spot",
        "xylophone lesson",
        "Rent is due: pay it",
        "[ ] Re:budget",
    ],
)
def test_what_only_resembles_syntax_stays_in_the_title(title: str) -> None:
    assert [(task.title, task.due) for task in listed(title)] == [(title, None)]


@pytest.mark.parametrize(
    ("tag", "instant"),
    [
        ("DUE:2026-12-04", "12-03 23:00"),
        ("due:2026/12/04", "12-03 23:00"),
        ("due:2026-12-4,", "12-03 23:00"),
        ("due: 2026-12-04", "12-03 23:00"),
        ("(due:20261204)", "12-03 23:00"),
        ("due:4-Dec-2026", "12-03 23:00"),
        ("due:25.12.2026", "12-24 23:00"),
        ("due:2026-12-04T14:30", "12-04 13:30"),
        ("due:2026-12-04 2:30 PM", "12-04 13:30"),
        ("due:2026-12-04T14:30:00-05:00", "12-04 19:30"),
    ],
)
def test_a_due_date_with_one_meaning_is_read(tag: str, instant: str) -> None:
    assert [(task.title, due(task)) for task in listed(f"Pay {tag}")] == [("Pay", instant)]


@pytest.mark.parametrize(
    "value",
    ["01/02/2026", "2026-02-30", "26-12-04", "friday", "2026-12-04T25:00", "2026-12-04 due:12/5"],
)
def test_a_doubtful_due_date_is_an_error_that_names_its_line(value: str) -> None:
    with pytest.raises(Problem, match=r"Line 3: .*due:YYYY-MM-DD"):
        listed(f"Buy milk\n\nPay due:{value}")


def test_only_tasks_completed_since_the_start_are_kept() -> None:
    tasks = listed("x 2026-12-01 2026-11-01 Fresh\nx 2026-11-30 Stale due:01/02/2026\nx Undated")
    assert [(task.title, task.completed) for task in tasks] == [("Fresh", True)]


def test_a_task_keeps_its_id_when_it_is_completed_or_postponed() -> None:
    lines = "(A) Pay +flat due:2026-12-04", "Pay due:2026-12-09 +flat", "x 2026-12-02 Pay +flat"
    assert len({listed(line)[0].id for line in lines}) == 1


def test_tasks_with_the_same_words_are_told_apart_in_any_order() -> None:
    first, second = "Water due:2026-12-04", "Water due:2026-12-11"
    assert listed(f"{first}\n{second}") == listed(f"{second}\n{first}")
    assert len({task.id for task in listed(f"{first}\n{second}")}) == 2


def test_an_emptied_list_is_valid() -> None:
    reading = read(b"", filename="todo.txt")
    assert (reading.kind, reading.tasks) == ("todo", ())


def test_a_list_without_a_name_is_known_by_its_syntax() -> None:
    assert read("Buy milk\nPay due:2026-12-04").kind == "todo"


def test_too_many_open_tasks_are_an_error() -> None:
    with pytest.raises(Problem, match="5,000 open tasks"):
        listed("\n".join(f"Task {n}" for n in range(5_001)))


def test_a_vtodo_is_a_task_whatever_the_window() -> None:
    lines = "SUMMARY:File", "DUE;VALUE=DATE:20200105", "PRIORITY:1", "CATEGORIES:Tax,A\\,B"
    (task,) = read(calendar(todo(*lines)), zone="Europe/Berlin").tasks
    assert (task.title, due(task), task.all_day) == ("File", "01-04 23:00", True)
    assert (task.priority, task.projects) == (1, ("Tax", "A,B"))


@pytest.mark.parametrize(
    ("lines", "instant"),
    [
        ([], ""),
        (["DTSTART:20261202T100000Z"], ""),
        (["DTSTART:20261202T100000Z", "DURATION:PT2H"], "12-02 12:00"),
        (["DTSTART:20261209T100000Z", "DUE:20261202T100000Z"], "12-02 10:00"),
    ],
)
def test_a_vtodo_is_due_when_it_says(lines: list[str], instant: str) -> None:
    assert [due(task) for task in read(calendar(todo(*lines))).tasks] == [instant]


@pytest.mark.parametrize(
    ("lines", "completed"),
    [
        (["STATUS:COMPLETED", "COMPLETED:20261202T100000Z"], [True]),
        (["COMPLETED:20261102T100000Z"], []),
        (["STATUS:NEEDS-ACTION", "COMPLETED:20261102T100000Z"], [False]),
        (["STATUS:CANCELLED"], []),
    ],
)
def test_a_vtodo_is_dropped_once_cancelled_or_long_done(
    lines: list[str], completed: list[bool]
) -> None:
    assert [task.completed for task in read(calendar(todo(*lines))).tasks] == completed


@pytest.mark.parametrize(
    ("first", "rule", "current"),
    [
        ("20260102", "WEEKLY", "12-04"),
        ("20260120", "MONTHLY", "11-20"),
        ("20270320", "MONTHLY", "03-20"),
    ],
)
def test_a_recurring_vtodo_gives_its_current_occurrence(
    first: str, rule: str, current: str
) -> None:
    (task,) = read(calendar(todo(f"DUE:{first}T100000Z", f"RRULE:FREQ={rule}"))).tasks
    assert (due(task), task.recurring) == (f"{current} 10:00", True)


def test_completing_an_occurrence_brings_up_the_next() -> None:
    weekly = todo("DTSTART:20261202T090000Z", "DUE:20261202T100000Z", "RRULE:FREQ=WEEKLY")
    done = todo(
        "RECURRENCE-ID:20261202T090000Z",
        "DTSTART:20261202T090000Z",
        "DUE:20261202T100000Z",
        "COMPLETED:20261202T093000Z",
    )
    tasks = read(calendar(done, weekly)).tasks
    assert [(due(t), t.completed) for t in tasks] == [("12-09 10:00", False), ("12-02 10:00", True)]
