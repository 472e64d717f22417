"""Todoist's open tasks, and those that were completed lately."""

import asyncio
import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from typing import Any

from pydantic import AwareDatetime, Field

from crosspoll_collector.connectors import Connector, Errand, Options, Reading, api
from crosspoll_collector.readers.reading import MAX_TASKS, View, task_list, too_many_tasks
from crosspoll_collector.readers.text import one_line, short_hash
from crosspoll_common.errors import Problem
from crosspoll_events.agenda import Task

_PAGE_SIZE = 200
_MAX_PAGES = 50
_PRIORITIES = {4: 1, 3: 2, 2: 3}  # The app's P1 is the API's 4, and its 1 means none.
_MARKDOWN_LINK = re.compile(r"\[([^\[\]]+)\]\([^()\s]+\)")


class TodoistOptions(Options):
    token: api.Token
    """The API token, from Settings > Integrations > Developer."""
    name: str = ""
    """What to call this source. A second account needs one."""


class _Page(api.Wire):
    results: list[Any]
    next_cursor: str = ""


class _CompletedPage(_Page):
    results: list[Any] = Field(validation_alias="items")


class _Project(api.Wire):
    id: str
    name: str
    inbox_project: bool = False


class _Due(api.Wire):
    date: str
    timezone: str = ""
    is_recurring: bool = False


class _Deadline(api.Wire):
    date: date


class _Task(api.Wire):
    id: str
    content: str
    project_id: str = ""
    priority: int = 1
    due: _Due | None = None
    deadline: _Deadline | None = None


class _Completion(_Task):
    completed_at: AwareDatetime


async def _read(options: TodoistOptions, errand: Errand) -> Reading:
    async def everything(path: str, shape: type[_Page] = _Page, **query: str) -> list[Any]:
        return await _all_pages(options, errand, path, shape, query)

    projects = await everything("/projects")
    # In this order, a task that is completed meanwhile is seen twice rather than not at all.
    still_open = await everything("/tasks")
    completed = await everything(
        "/tasks/completed/by_completion_date",
        _CompletedPage,
        since=api.timestamp(errand.view.start),
        until=api.timestamp(errand.now + timedelta(days=1)),
    )
    if len(still_open) > MAX_TASKS:
        raise too_many_tasks()
    tasks, warnings = await asyncio.to_thread(_tasks, projects, still_open, completed, errand.view)
    return Reading(
        kind="todo",
        name=api.short_name(options.name or "Todoist"),
        tasks=task_list(tasks),
        warnings=tuple(sorted(warnings)),
    )


async def _all_pages(
    options: TodoistOptions, errand: Errand, path: str, shape: type[_Page], query: dict[str, str]
) -> list[Any]:
    url = errand.config.todoist_url.rstrip("/") + path
    headers = {"Authorization": f"Bearer {options.token.get_secret_value()}"}
    params, items = query | {"limit": str(_PAGE_SIZE)}, []
    for _ in range(_MAX_PAGES):
        response = await api.send(errand.service, "GET", url, params=params, headers=headers)
        if response.status_code in {401, 403}:
            raise Problem("Todoist does not accept the token. Add the source again with a new one.")
        page = api.parsed(shape, response)
        items += page.results
        if not page.next_cursor:
            return items
        params["cursor"] = page.next_cursor
    raise Problem(f"Todoist lists over {_MAX_PAGES} pages. Archive some projects.")


def _tasks(
    projects: list[Any], still_open: list[Any], completed: list[Any], view: View
) -> tuple[list[Task], set[str]]:
    known, bad_projects = api.convert_each(projects, _Project.model_validate, titled_by="name")
    names = {p.id: api.short_name(p.name) for p in known if not p.inbox_project}
    found, bad_tasks = api.convert_each(
        still_open, lambda item: _task(_Task.model_validate(item), names, view), titled_by="content"
    )
    pending = {task.id: task for task in found}

    def completion(item: Any) -> Task | None:
        wire = _Completion.model_validate(item)
        task, at = _task(wire, names, view), wire.completed_at.astimezone(UTC)
        done = task.model_copy(update={"completed": True, "completed_at": at})
        twin = pending.get(task.id)
        if task.recurring or (twin and twin.recurring):
            # Todoist has one id for every round, and the open one keeps it.
            round_id = short_hash(task.id, at.isoformat())
            return done.model_copy(update={"id": round_id, "recurring": True})
        return None if twin else done  # With an open twin, it has been reopened.

    done, bad_completions = api.convert_each(completed, completion, titled_by="content")
    latest = {task.id: task for task in sorted(done, key=lambda t: t.completed_at or view.start)}
    return [*pending.values(), *latest.values()], bad_projects | bad_tasks | bad_completions


def _task(wire: _Task, projects: Mapping[str, str], view: View) -> Task:
    due, all_day = _when(wire.due, view) if wire.due else (None, False)
    # A deadline matters unless the task is planned for that day or an earlier one.
    if wire.deadline and not (due and due.astimezone(view.zone).date() <= wire.deadline.date):
        due, all_day = view.midnight(wire.deadline.date), True
    return Task(
        id=short_hash("todoist", wire.id),
        title=one_line(_MARKDOWN_LINK.sub(r"\1", wire.content[:2_000])),
        due=due,
        all_day=all_day,
        priority=_PRIORITIES.get(wire.priority, 0),
        projects=(name,) if (name := projects.get(wire.project_id)) else (),
        recurring=bool(wire.due and wire.due.is_recurring),
    )


def _when(due: _Due, view: View) -> tuple[datetime, bool]:
    """The instant, and whether only a day was named."""
    if "T" not in due.date:
        return view.midnight(date.fromisoformat(due.date)), True
    moment = datetime.fromisoformat(due.date)
    zone = moment.tzinfo or api.zone_named(due.timezone) or view.zone
    return moment.replace(tzinfo=zone).astimezone(UTC), False


CONNECTOR = Connector(
    summary="Your tasks in Todoist",
    options=TodoistOptions,
    read=_read,
    identity=lambda options: options.name,
)
