"""todo.txt: a task a line."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime

from crosspoll_collector.readers.due_dates import parse_due
from crosspoll_collector.readers.encoding import decode
from crosspoll_collector.readers.reading import (
    MAX_TASKS,
    Reading,
    View,
    task_list,
    too_many_tasks,
)
from crosspoll_collector.readers.text import NAME_LENGTH, one_line, quoted, short_hash
from crosspoll_common.errors import Problem
from crosspoll_events.agenda import Task

_MAX_MEGABYTES = 2
_MAX_LINE_LENGTH = 10_000
_MAX_PROJECTS = 20

_DATE = r"\d{4}[-/.]\d\d?[-/.]\d\d?"
# A capital X is a tick only before a date: "X marks the spot" is an open task.
_OPENING = re.compile(
    rf"(?P<done>x |X (?={_DATE} ))?(?:\((?P<priority>[A-Za-z])\) )?(?:(?P<date>{_DATE}) )?"
    rf"(?:\((?P<later_priority>[A-Z])\) )?(?:{_DATE} )?"
)
# Only known keys are tags, which leaves URLs, "10:30" and "Re:budget" in the title.
_TAG = re.compile(
    r"(?<![^\s,;])\(?(?P<key>due|rec|pri|t(?=:\d{4}\D)|h(?=:[01]\b)):(?: (?=\d+[-/.]\w+[-/.]\d))?"
    r"(?P<value>[^\s)]+(?:(?<=\d) \d\d?:\d\d(?: ?[ap]m)?(?!\S))?)\)?",
    re.I,
)


def read_todo_txt(content: bytes, view: View) -> Reading:
    if len(content) > _MAX_MEGABYTES * 2**20:
        raise Problem(f"The list is larger than {_MAX_MEGABYTES} MB. Archive the finished tasks.")
    return Reading("todo", tasks=task_list(_told_apart(_tasks(decode(content), view))))


def _tasks(text: str, view: View) -> Iterator[Task]:
    still_open = 0
    for number, line in enumerate(text.split("\n"), start=1):
        if len(line) > _MAX_LINE_LENGTH:
            raise Problem(f"Line {number} has over {_MAX_LINE_LENGTH:,} characters. Shorten it.")
        if line and (task := _task(one_line(line, _MAX_LINE_LENGTH), number, view)):
            still_open += not task.completed
            if still_open > MAX_TASKS:
                raise too_many_tasks()
            yield task


def _task(line: str, number: int, view: View) -> Task | None:
    opening = _OPENING.match(line)
    assert opening, "every part of the opening is optional"
    completed_at = _completed_in(view, opening["date"]) if opening["done"] else None
    if opening["done"] and not completed_at:
        return None

    body = line[opening.end() :]
    found = [(tag["key"].lower(), tag["value"].rstrip(".,;")) for tag in _TAG.finditer(body)]
    tags, words = dict(found), _TAG.sub("", body).split()
    if not (words or "due" in tags) or tags.get("h") == "1":
        return None
    try:
        due, all_day = _due({value for key, value in found if key == "due"}, view)
    except ValueError as error:
        if not completed_at:
            raise Problem(
                f"Line {number}: the due date {quoted(tags['due'])} {error}. "
                "Write it once, as due:YYYY-MM-DD or due:YYYY-MM-DDTHH:MM."
            ) from None
        due, all_day = None, False

    labels = [word for word in words if _is_label(word)]
    projects = dict.fromkeys(one_line(w[1:], NAME_LENGTH) for w in labels if w[0] == "+")
    return Task(
        id=short_hash(*(word for word in words if not _is_label(word)), *sorted(labels)),
        title=_title(words),
        due=due,
        all_day=all_day,
        completed=bool(completed_at),
        completed_at=completed_at,
        priority=_priority(opening["priority"] or opening["later_priority"] or tags.get("pri", "")),
        projects=tuple(projects)[:_MAX_PROJECTS],
        recurring="rec" in tags,
    )


def _completed_in(view: View, written: str | None) -> datetime | None:
    """The midnight that starts the day of completion, unless that day ended before the view."""
    try:
        day = parse_due(written or "")
        return view.midnight(day) if day >= view.start.astimezone(view.zone).date() else None
    except (ValueError, OverflowError):
        return None


def _due(values: set[str], view: View) -> tuple[datetime | None, bool]:
    if not values:
        return None, False
    if len(values) > 1:
        raise ValueError("is one of several")
    due = parse_due(values.pop())
    try:
        if isinstance(due, datetime):
            return due.replace(tzinfo=due.tzinfo or view.zone).astimezone(UTC), False
        return view.midnight(due), True
    except OverflowError:
        raise ValueError("is too far away") from None


def _is_label(word: str) -> bool:
    """A +project or a @context, but not the start of a phone number."""
    return word[0] in "+@" and any(character.isalpha() for character in word)


def _title(words: list[str]) -> str:
    """Labels at the end only file the task. Those further in are part of its sentence."""
    length = len(words)
    while length > 1 and _is_label(words[length - 1]):
        length -= 1
    return one_line(" ".join(words[:length]))


def _priority(letter: str) -> int:
    return min(ord(letter.upper()) - ord("A") + 1, 9) if re.fullmatch("[A-Za-z]", letter) else 0


def _told_apart(tasks: Iterator[Task]) -> Iterator[Task]:
    """Number the tasks that have the same words, by due date, so that their order is no matter."""
    never = datetime.max.replace(tzinfo=UTC)
    seen: Counter[str] = Counter()
    for task in sorted(tasks, key=lambda t: (t.due or never, t.completed, t.priority, t.title)):
        copies = seen[task.id]
        seen[task.id] += 1
        yield task.model_copy(update={"id": short_hash(task.id, str(copies))}) if copies else task
