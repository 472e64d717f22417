"""Todoist's API v1: projects, open tasks and completed ones."""

from datetime import datetime, timedelta

from tests.support.outside import Outside, Reply


def task(id, content, due=None, *, zone=None, recurring=False, deadline=None, **fields):
    return {
        "id": id,
        "content": content,
        "description": "",
        "project_id": "inbox",
        "labels": [],
        "priority": 1,
        "due": due and {"date": due, "string": due, "is_recurring": recurring, "timezone": zone},
        "deadline": deadline and {"date": deadline, "lang": "en"},
        "added_at": "2026-01-01T08:00:00.000000Z",
        "completed_at": None,
    } | fields


class FakeTodoist(Outside):
    def __init__(self):
        super().__init__()
        self.token = "0123s3cret"
        self.projects = [{"id": "inbox", "name": "Inbox", "inbox_project": True}]
        self.tasks = []
        self.completed = []
        self.page_size = 200

    @property
    def config(self):
        return {"todoist_url": f"{self.url}/api/v1"}

    def answer(self, request):
        if request.headers["Authorization"] != f"Bearer {self.token}":
            return Reply({"error": "Unauthorized", "http_code": 401}, 401)
        match request.path:
            case "/api/v1/projects":
                return self._page("results", self.projects, request.query)
            case "/api/v1/tasks":
                return self._page("results", self.tasks, request.query)
            case "/api/v1/tasks/completed/by_completion_date":
                return self._completed(request.query)
        return Reply(status=404)

    def _completed(self, query):
        since, until = (datetime.fromisoformat(query[name]) for name in ("since", "until"))
        if until - since > timedelta(days=92):
            return Reply({"error": "The range is over 3 months"}, 400)
        found = [
            t for t in self.completed if since <= datetime.fromisoformat(t["completed_at"]) <= until
        ]
        return self._page("items", found, query)

    def _page(self, key, items, query):
        limit, first = int(query.get("limit", 50)), int(query.get("cursor", 0))
        if limit > 200:
            return Reply({"error": "Invalid argument value"}, 400)
        last = first + min(limit, self.page_size)
        cursor = str(last) if last < len(items) else None
        return Reply({key: items[first:last], "next_cursor": cursor})
