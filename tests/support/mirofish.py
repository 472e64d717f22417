"""MiroFish's HTTP API, with its traps. Background work gets one tick further with each poll."""

import re
from dataclasses import dataclass, field
from email import message_from_bytes
from uuid import uuid4

from tests.support.outside import Outside, Reply

STARTS = (
    "/api/graph/ontology/generate",
    "/api/graph/build",
    "/api/simulation/create",
    "/api/simulation/prepare",
    "/api/simulation/start",
    "/api/report/generate",
)
"""The requests that begin work, and cost money each time."""
REPORT = "# Outlook\n\nRiders protest, says [a post](https://example.com/post).\n\n- Fares hold"
TICKS = 2


@dataclass
class Task:
    end: object
    """Called once it is due. Returns what to add to the task."""
    id: str = field(default_factory=lambda: str(uuid4()))
    ticks: int = 0
    ending: dict | None = None


class FakeMiroFish(Outside):
    """`fails` and `hangs` hold some of graph, agents, run and report; `fails` also entities.

    A path in `unanswered` is obeyed once, and its answer lost.
    """

    def __init__(self):
        super().__init__()
        self.reset()

    def reset(self):
        self.projects, self.simulations, self.reports, self.tasks = {}, {}, {}, {}
        self.fails, self.hangs, self.unanswered = set(), set(), set()
        self.lists = True
        self.requests.clear()

    @property
    def env(self):
        return {"CROSSPOLL_MIROFISH_URL": self.url}

    @property
    def starts(self):
        return [request.path for request in self.requests if request.path in STARTS]

    @property
    def simulation(self):
        [only] = self.simulations.values()
        return only

    def restart(self):
        """Tasks live in memory, and the work behind them dies. The rest is on disk."""
        self.tasks.clear()
        for simulation in self.simulations.values():
            simulation["alive"] = False
            if simulation["runner"] == "running":
                simulation["runner"] = "stopped"

    def answer(self, request):
        reply = self._route(request)
        if request.path in self.unanswered:
            self.unanswered.remove(request.path)
            return Reply(b"Gateway Time-out", 504)
        return reply

    def _route(self, request):
        if request.path == "/health":
            return Reply({"status": "ok", "service": "MiroFish Backend"})
        is_json = request.headers.get_content_type() == "application/json"
        body = request.json if is_json else {}
        simulation = self.simulations.get(body.get("simulation_id"))
        match request.method, request.path.removeprefix("/api/").split("/"):
            case "POST", ["graph", "ontology", "generate"]:
                return self._ontology(request)
            case "GET", ["graph", "project", "list"] if self.lists:
                return ok(list(self.projects.values()))
            case "GET", ["graph", "project", project] if project in self.projects:
                return ok(self.projects[project])
            case "POST", ["graph", "build"] if body.get("project_id") in self.projects:
                return self._build(self.projects[body["project_id"]], body)
            case "GET", ["graph", "task", task]:
                return self._poll(task, "graph")
            case "POST", ["simulation", "create"] if body.get("project_id") in self.projects:
                return self._create(self.projects[body["project_id"]], body)
            case "GET", ["simulation", "list"] if self.lists:
                wanted = request.query["project_id"]
                return ok([s for s in self.simulations.values() if s["project_id"] == wanted])
            case "GET", ["simulation", known] if known in self.simulations:
                return ok(self.simulations[known])
            case "GET", ["simulation", any_id, "run-status"]:
                return self._run_status(self.simulations.get(any_id))
            case "GET", ["report", "by-simulation", wanted]:
                found = [r for r in self.reports.values() if r["simulation_id"] == wanted]
                return self._report(found[-1], request) if found else refused(404)
            case "GET", ["report", report] if report in self.reports:
                return self._report(self.reports[report], request)
            case "POST", route if simulation:
                return self._about(simulation, "/".join(route), body)
        return refused(404)

    def _about(self, simulation, route, body):
        match route:
            case "simulation/prepare":
                return self._prepare(simulation)
            case "simulation/prepare/status":
                return self._preparation(simulation, body.get("task_id"))
            case "simulation/start":
                return self._start(simulation, body)
            case "simulation/stop" if simulation["runner"] == "running":
                simulation.update(runner="stopped", alive=False)
                return ok({"runner_status": "stopped"})
            case "simulation/close-env":
                was_alive = simulation["alive"]
                simulation.update(status="completed", alive=False)
                return Reply({"success": was_alive, "data": {}})
            case "simulation/interview" if simulation["alive"]:
                return ok({"agent_id": body["agent_id"], "response": "I would walk."})
            case "report/generate":
                return self._generate(simulation)
            case "report/generate/status" if done := self._finished_report(simulation):
                return ok(done | {"progress": 100, "already_completed": True})
            case "report/generate/status" if body.get("task_id"):
                return self._poll(body["task_id"], "report")
            case "report/chat":
                recalled = len(body.get("chat_history", [])[-10:])
                said = f"I recall {recalled} turns. You asked: {body['message']}"
                return ok({"response": said, "tool_calls": [], "sources": ["fares riders"]})
        return refused(400)

    def _ontology(self, request):
        head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
        form = message_from_bytes(head + request.body)
        parts = form.get_payload() if form.is_multipart() else []
        values = {
            part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
            for part in parts
            if re.search(r"\.(txt|md|markdown|pdf)$", part.get_filename() or ".txt")
        }
        has_file = any(part.get_filename() for part in parts)
        if not (has_file and values.get("files") and values.get("simulation_requirement")):
            return refused(400)
        project = {
            "project_id": new_id("proj"),
            "name": values.get("project_name", b"Unnamed Project").decode(),
            "status": "ontology_generated",
            "graph_build_task_id": None,
            "seed": values["files"].decode(),
        }
        self.projects[project["project_id"]] = project
        return ok({"project_id": project["project_id"], "project_name": project["name"]})

    def _build(self, project, body):
        def end():
            project["status"] = "graph_completed"
            return {"result": {"graph_id": f"mirofish_{uuid4().hex[:16]}", "node_count": 7}}

        if project["status"] == "graph_building" and not body.get("force"):
            return refused(400)
        project.update(status="graph_building", graph_build_task_id=self._begin(end))
        return ok({"project_id": project["project_id"], "task_id": project["graph_build_task_id"]})

    def _create(self, project, body):
        if project["status"] != "graph_completed":
            return refused(400)
        simulation = {
            "simulation_id": new_id("sim"),
            "project_id": project["project_id"],
            "status": "created",
            "both": body.get("enable_twitter", True) and body.get("enable_reddit", True),
            "runner": "idle",
            "round": 0,
            "alive": False,
        }
        self.simulations[simulation["simulation_id"]] = simulation
        return ok(simulation)

    def _prepare(self, simulation):
        def end():
            simulation["status"] = "failed" if "entities" in self.fails else "ready"
            return {"result": {"status": simulation["status"]}}

        if is_ready(simulation):
            return ok({"status": "ready", "already_prepared": True})
        simulation.update(status="preparing", task=self._begin(end))
        return ok({"task_id": simulation["task"], "status": "preparing"})

    def _preparation(self, simulation, task):
        if is_ready(simulation):
            return ok({"status": "ready", "progress": 100, "already_prepared": True})
        if task:
            return self._poll(task, "agents")
        self._poll(simulation.get("task"), "agents")
        return ok({"status": "not_started", "progress": 0})

    def _start(self, simulation, body):
        if not is_ready(simulation) or simulation["runner"] == "running":
            return refused(400)
        rounds = min(body.get("max_rounds") or 72, 72)
        simulation.update(status="running", runner="running", round=0, rounds=rounds, alive=True)
        return ok({"runner_status": "running", "current_round": 0, "total_rounds": rounds})

    def _run_status(self, simulation):
        simulation = simulation or {"runner": "idle", "round": 0}
        if simulation["runner"] == "running" and "run" not in self.hangs:
            simulation["round"] += 1
            if "run" in self.fails:
                simulation["runner"] = "failed"
            elif simulation["round"] == simulation["rounds"]:
                simulation["runner"] = "completed"
        return ok(
            {
                "runner_status": simulation["runner"],
                "current_round": simulation["round"],
                "total_rounds": simulation.get("rounds", 0),
                "started_at": "2026-03-17T09:00:00",
                "error": None,
            }
        )

    def _generate(self, simulation):
        def end():
            report.update(status="completed", rounds_seen=rounds_seen)
            return {"result": {"report_id": report["report_id"], "status": "completed"}}

        if done := self._finished_report(simulation):
            return ok(done | {"already_generated": True})
        rounds_seen = simulation["round"]  # It does not wait for the run.
        report = {
            "report_id": new_id("report"),
            "simulation_id": simulation["simulation_id"],
            "status": "generating",
            "task": self._begin(end),
        }
        self.reports[report["report_id"]] = report
        return ok(report | {"task_id": report["task"]})

    def _finished_report(self, simulation):
        for report in self.reports.values():
            if (report["simulation_id"], report["status"]) == (
                simulation["simulation_id"],
                "completed",
            ):
                return {"report_id": report["report_id"], "status": "completed"}
        return None

    def _report(self, report, request):
        self._poll(report["task"], "report")
        if report["status"] != "completed":
            return ok(report | {"outline": None, "markdown_content": ""})
        text = REPORT if request.headers["Accept-Language"] == "en" else "# 展望"
        outline = {"title": "Outlook", "summary": "Riders protest.", "sections": []}
        return ok(report | {"outline": outline, "markdown_content": text})

    def _begin(self, end):
        task = Task(end)
        self.tasks[task.id] = task
        return task.id

    def _poll(self, task_id, stage):
        if not (task := self.tasks.get(task_id)):
            return refused(404)
        task.ticks = min(task.ticks + (stage not in self.hangs), TICKS)
        if task.ticks == TICKS and not task.ending:
            failure = {"status": "failed", "error": "密钥无效: sk-secret"}
            task.ending = failure if stage in self.fails else {"status": "completed", **task.end()}
        state = {"status": "processing", "progress": 100 * task.ticks // TICKS, "result": None}
        return ok({"task_id": task.id, "error": None} | state | (task.ending or {}))


def is_ready(simulation):
    return simulation["both"] and simulation["status"] in ("ready", "running", "completed")


def new_id(kind):
    return f"{kind}_{uuid4().hex[:12]}"


def ok(data):
    return Reply({"success": True, "data": data})


def refused(status):
    body = {"success": False, "error": "请求失败: sk-secret"}
    return Reply(body | ({"traceback": "Traceback"} if status == 500 else {}), status)
