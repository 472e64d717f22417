"""MiroFish's HTTP API, a method for each request, so that a caller can log the ids between them.

Its errors are never quoted: they can hold its own keys, and are often in Chinese.
"""

import asyncio
from collections.abc import Sequence
from typing import Annotated, Any, TypeVar

import httpx
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from crosspoll_common.errors import Problem
from crosspoll_common.web import BadAnswer

T = TypeVar("T")
Id = Annotated[str, Field(pattern=r"^[\w-]{0,100}$")]

QUICK_SECONDS = 30
MODEL_SECONDS = 600
"""For the requests that block on MiroFish's own model."""
HISTORY_USED = 10


class MiroFishRefused(Problem):
    def __init__(self, status: int) -> None:
        how = f"answered {status}" if status != 200 else "reported a failure"
        super().__init__(f"MiroFish {how}. Its own log says why.")
        self.status = status


class MiroFishLacks(MiroFishRefused):
    """It has no such thing. For a task, that means that it has restarted."""


class TaskResult(BaseModel):
    status: str = ""


class Task(BaseModel):
    task_id: Id | None = None
    """Absent if the work had been done already."""
    report_id: Id | None = None
    status: str = ""
    progress: float = Field(0, allow_inf_nan=False)
    result: TaskResult | None = None

    @property
    def has_failed(self) -> bool:
        """A task can complete with a result that failed."""
        return "failed" in (self.status, self.result and self.result.status)

    @property
    def is_done(self) -> bool:
        return self.status in ("completed", "ready") and not self.has_failed


class Project(BaseModel):
    project_id: Id
    name: str = ""
    status: str = ""
    graph_build_task_id: Id | None = None


class Simulation(BaseModel):
    simulation_id: Id
    status: str = ""
    """It tells of the preparation alone: it says `running` long after the last round."""


class RunState(BaseModel):
    runner_status: str
    """`idle` for an id that MiroFish does not know, too."""
    current_round: int = Field(0, ge=0, le=10_000)
    total_rounds: int = Field(0, ge=0, le=10_000)


class Outline(BaseModel):
    summary: str = ""


class Report(BaseModel):
    report_id: Id
    status: str
    outline: Outline | None = None
    markdown_content: str | None = None


class _Said(BaseModel):
    response: str


class MiroFishClient:
    """After `NoConnection` nothing was sent. After `BadAnswer`, it may have been obeyed."""

    def __init__(self, http: httpx.AsyncClient, url: str) -> None:
        self._http, self._url = http, url.rstrip("/")

    async def check(self) -> None:
        if (await self._exchange("GET", "/health", QUICK_SECONDS)).get("status") != "ok":
            raise BadAnswer("What answers at CROSSPOLL_MIROFISH_URL is not a healthy MiroFish.")

    async def submit_simulation(self, title: str, seed_text: str, prediction_goal: str) -> Project:
        """Step 1. It takes text only as a file, and goes by the file's name."""
        return await self._call(
            Project,
            "POST",
            "/graph/ontology/generate",
            seconds=MODEL_SECONDS,
            files={"files": ("seed.md", seed_text.encode(errors="replace"), "text/markdown")},
            data={"simulation_requirement": prediction_goal, "project_name": title},
        )

    async def projects(self) -> list[Project]:
        """The latest."""
        return await self._call(list[Project], "GET", "/graph/project/list", params={"limit": 200})

    async def project(self, project_id: str) -> Project:
        return await self._call(Project, "GET", f"/graph/project/{project_id}")

    async def build_graph(self, project_id: str, *, again: bool = False) -> Task:
        """Step 2."""
        return await self._post(Task, "/graph/build", project_id=project_id, force=again)

    async def graph_task(self, task_id: str) -> Task:
        """Step 3."""
        return await self._call(Task, "GET", f"/graph/task/{task_id}")

    async def create(self, project_id: str) -> Simulation:
        """Step 4. Both platforms stay enabled, or it would never count as prepared."""
        return await self._post(Simulation, "/simulation/create", project_id=project_id)

    async def simulations(self, project_id: str) -> list[Simulation]:
        query = {"project_id": project_id}
        return await self._call(list[Simulation], "GET", "/simulation/list", params=query)

    async def simulation(self, simulation_id: str) -> Simulation:
        return await self._call(Simulation, "GET", f"/simulation/{simulation_id}")

    async def prepare(self, simulation_id: str) -> Task:
        """Step 5."""
        return await self._post(Task, "/simulation/prepare", simulation_id=simulation_id)

    async def preparation(self, simulation_id: str, task_id: str) -> Task:
        """Step 6. Without the task's id it says `not_started` until it says `ready`."""
        ids = {"simulation_id": simulation_id} | ({"task_id": task_id} if task_id else {})
        return await self._post(Task, "/simulation/prepare/status", **ids)

    async def start(self, simulation_id: str, max_rounds: int) -> RunState:
        """Step 7. Without a cap, it would play 72 rounds."""
        return await self._post(
            RunState, "/simulation/start", simulation_id=simulation_id, max_rounds=max_rounds
        )

    async def get_status(self, simulation_id: str) -> RunState:
        """Step 8."""
        return await self._call(RunState, "GET", f"/simulation/{simulation_id}/run-status")

    async def generate_report(self, simulation_id: str) -> Task:
        """Step 9. It does not wait for the run, and each call starts another report."""
        return await self._post(Task, "/report/generate", simulation_id=simulation_id)

    async def report_task(self, simulation_id: str, task_id: str) -> Task:
        """Step 10."""
        return await self._post(
            Task, "/report/generate/status", simulation_id=simulation_id, task_id=task_id
        )

    async def get_report(self, simulation_id: str, report_id: str = "") -> Report:
        """Step 11. It may be unfinished."""
        which = report_id or f"by-simulation/{simulation_id}"
        return await self._call(Report, "GET", f"/report/{which}")

    async def chat(
        self, simulation_id: str, message: str, earlier: Sequence[tuple[str, str]] = ()
    ) -> str:
        """MiroFish remembers nothing, so `earlier` holds each message with its reply."""
        history = [
            {"role": role, "content": content}
            for exchange in earlier
            for role, content in zip(("user", "assistant"), exchange, strict=True)
        ]
        body = {
            "simulation_id": simulation_id,
            "message": message,
            "chat_history": history[-HISTORY_USED:],
        }
        said = await self._call(_Said, "POST", "/report/chat", seconds=MODEL_SECONDS, json=body)
        return said.response

    async def stop(self, simulation_id: str) -> None:
        await self._post(object, "/simulation/stop", simulation_id=simulation_id)

    async def close_environment(self, simulation_id: str) -> None:
        await self._post(object, "/simulation/close-env", simulation_id=simulation_id)

    async def _post(self, kind: type[T], route: str, **body: object) -> T:
        return await self._call(kind, "POST", route, json=body)

    async def _call(
        self, kind: type[T], method: str, route: str, seconds: float = QUICK_SECONDS, **request: Any
    ) -> T:
        reply = await self._exchange(method, f"/api{route}", seconds, **request)
        if reply.get("success") is False:
            raise MiroFishRefused(200)
        try:
            return TypeAdapter(kind).validate_python(reply.get("data"))
        except ValidationError:
            raise _not_understood() from None

    async def _exchange(
        self, method: str, path: str, seconds: float, **request: Any
    ) -> dict[str, Any]:
        try:
            async with asyncio.timeout(seconds):
                response = await self._http.request(
                    method, f"{self._url}{path}", headers={"Accept-Language": "en"}, **request
                )
        except TimeoutError:
            raise BadAnswer(f"MiroFish did not answer within {seconds:g} seconds.") from None
        if (status := response.status_code) in (502, 503, 504):
            raise BadAnswer(f"A proxy in front of MiroFish answered {status}.")
        if not response.is_success:
            raise (MiroFishLacks if status == 404 else MiroFishRefused)(status)
        try:
            reply = response.json()
        except (ValueError, RecursionError):
            reply = None
        if not isinstance(reply, dict):
            raise _not_understood()
        return reply


def _not_understood() -> BadAnswer:
    return BadAnswer("MiroFish's answer is not of its usual shape. Check CROSSPOLL_MIROFISH_URL.")
