"""One look at MiroFish, or one request to it, and where that leaves a simulation.

A step that starts work is sent only if it surely never was. In doubt, MiroFish is asked first.
"""

from contextlib import suppress
from dataclasses import dataclass

from crosspoll_analyst.simulations.seed import for_mirofish
from crosspoll_analyst.simulations.state import Run
from crosspoll_analyst.simulations.wording import MAX_REPORT_CHARACTERS, line, plain
from crosspoll_common.errors import Problem
from crosspoll_events.simulations import MiroFishStep, SimulationProgress, SimulationReport
from crosspoll_outside.mirofish import MiroFishClient, MiroFishLacks, Report, Task

LABEL = (
    "Simulated by MiroFish: its agents are invented, and so is what they did. "
    "This is not evidence, and not a forecast."
)
MAX_REPEATS = 2
SPANS: dict[MiroFishStep, tuple[int, int]] = {
    "ontology": (0, 0),
    "build": (5, 5),
    "graph": (5, 25),
    "create": (25, 25),
    "prepare": (25, 25),
    "agents": (25, 40),
    "start": (40, 40),
    "run": (40, 80),
    "generate": (80, 80),
    "report": (80, 99),
}
"""Each step's part of the whole, in percent."""
WAITS: tuple[MiroFishStep, ...] = ("graph", "agents", "run", "report")
"""These only look."""


class Failed(Problem):
    """Waiting will not help."""


@dataclass
class Steps:
    client: MiroFishClient
    run: Run
    in_doubt: bool
    """The step may have been sent before, by a process that is gone or with no answer."""

    async def take(self) -> SimulationProgress | SimulationReport:
        return await {
            "ontology": self._ontology,
            "build": self._build,
            "graph": self._graph,
            "create": self._create,
            "prepare": self._prepare,
            "agents": self._agents,
            "start": self._start,
            "run": self._rounds,
            "generate": self._generate,
            "report": self._report,
        }[self.run.progress.step]()

    async def _ontology(self) -> SimulationProgress:
        title, terms = f"crosspoll {self.run.simulation_id}", self.run.terms
        for project in await self.client.projects() if self.in_doubt else ():
            if project.name == title:
                is_read = project.status != "created"
                return self._at("build" if is_read else "ontology", project_id=project.project_id)
        project = await self.client.submit_simulation(title, for_mirofish(terms), terms.question)
        return self._at("build", project_id=project.project_id)

    async def _build(self) -> SimulationProgress:
        ids = self.run.progress.ids
        if self.in_doubt:
            task_id = (await self.client.project(ids.project_id)).graph_build_task_id
            if task_id and task_id != ids.task_id:
                return self._at("graph", task_id=task_id)
        task = await self.client.build_graph(ids.project_id, again=bool(ids.task_id))
        return self._at("graph", task_id=task.task_id)

    async def _graph(self) -> SimulationProgress:
        ids = self.run.progress.ids
        try:
            task = await self.client.graph_task(ids.task_id)
        except MiroFishLacks:
            with suppress(MiroFishLacks):
                if (await self.client.project(ids.project_id)).status == "graph_completed":
                    return self._at("create")
            return self._again("build")
        _check(task, "MiroFish could not build its graph. Its own log says why.")
        return self._at("create") if task.is_done else self._at("graph", task.progress / 100)

    async def _create(self) -> SimulationProgress:
        project_id = self.run.progress.ids.project_id
        made = await self.client.simulations(project_id) if self.in_doubt else []
        simulation = made[0] if made else await self.client.create(project_id)
        return self._at("prepare", simulation_id=simulation.simulation_id, task_id="")

    async def _prepare(self) -> SimulationProgress:
        simulation_id = self.run.progress.ids.simulation_id
        if self.in_doubt and (await self.client.simulation(simulation_id)).status != "created":
            return self._at("agents", task_id="")
        task = await self.client.prepare(simulation_id)
        return self._at("start" if task.is_done else "agents", task_id=task.task_id)

    async def _agents(self) -> SimulationProgress:
        ids = self.run.progress.ids
        try:
            task = await self.client.preparation(ids.simulation_id, ids.task_id)
        except MiroFishLacks:
            return self._again("prepare")
        if task.status == "not_started":
            task = Task(status=(await self.client.simulation(ids.simulation_id)).status)
        _check(
            task,
            "MiroFish could not make its agents. Most often the seed names nobody: "
            "give seed text that names the people and organisations involved.",
        )
        return self._at("start") if task.is_done else self._at("agents", task.progress / 100)

    async def _start(self) -> SimulationProgress:
        simulation_id = self.run.progress.ids.simulation_id
        state = await self.client.get_status(simulation_id) if self.in_doubt else None
        if not state or state.runner_status == "idle":
            await self.client.start(simulation_id, self.run.terms.rounds)
        return self._at("run", task_id="")

    async def _rounds(self) -> SimulationProgress:
        state = await self.client.get_status(self.run.progress.ids.simulation_id)
        played, rounds = state.current_round, state.total_rounds or self.run.terms.rounds
        if played > self.run.terms.rounds + 1:
            raise Failed(f"MiroFish went past the cap of {self.run.terms.rounds} rounds.")
        match state.runner_status:
            case "completed":
                progress = self._at("generate")
            case "stopped" if played:
                notice = f"MiroFish stopped after round {played} of {rounds}."
                progress = self._at("generate").model_copy(update={"notice": notice})
            case "failed" | "stopped" | "idle":
                raise Failed("The run broke off at MiroFish. Its own log says why.")
            case _:
                progress = self._at("run", played / rounds)
        return progress.model_copy(update={"round": played, "rounds": rounds})

    async def _generate(self) -> SimulationProgress:
        ids = self.run.progress.ids
        if self.in_doubt:
            with suppress(MiroFishLacks):
                begun = await self.client.get_report(ids.simulation_id)
                if begun.report_id != ids.report_id:  # That one died in a restart.
                    return self._at("report", report_id=begun.report_id, task_id="")
        task = await self.client.generate_report(ids.simulation_id)
        return self._at("report", report_id=task.report_id, task_id=task.task_id)

    async def _report(self) -> SimulationProgress | SimulationReport:
        ids, failure = self.run.progress.ids, "MiroFish could not write its report."
        is_lost = False
        if ids.task_id:
            try:
                task = await self.client.report_task(ids.simulation_id, ids.task_id)
            except MiroFishLacks:
                is_lost = True
            else:
                _check(task, f"{failure} Its own log says why.")
                if not task.is_done:
                    return self._at("report", task.progress / 100)
        with suppress(MiroFishLacks):
            report = await self.client.get_report(ids.simulation_id, ids.report_id)
            if report.status == "completed" and report.markdown_content:
                return _labelled(report)
            if report.status in ("completed", "failed"):
                raise Failed(f"{failure} Its own log says why.")
        return self._again("generate") if is_lost else self._at("report")

    def _at(self, step: MiroFishStep, share: float = 0, **ids: str | None) -> SimulationProgress:
        progress, (low, high) = self.run.progress, SPANS[step]
        percent = int(low + (high - low) * min(max(share, 0), 1))
        is_same_step = step == progress.step
        return progress.model_copy(
            update={
                "step": step,
                # A figure that wavers must not pass for progress.
                "percent": max(percent, progress.percent) if is_same_step else percent,
                "ids": progress.ids.model_copy(update={k: v or "" for k, v in ids.items()}),
            }
        )

    def _again(self, step: MiroFishStep) -> SimulationProgress:
        """MiroFish restarted, so the work that the step began is surely dead."""
        if (repeats := self.run.progress.repeats + 1) > MAX_REPEATS:
            raise Failed(f"MiroFish restarted {repeats} times. Submit it again once it is steady.")
        return self._at(step).model_copy(update={"repeats": repeats})


def _check(task: Task, failure: str) -> None:
    if task.has_failed:
        raise Failed(failure)


def _labelled(report: Report) -> SimulationReport:
    return SimulationReport(
        engine="mirofish",
        label=LABEL,
        summary=line(report.outline.summary if report.outline else "", 600),
        markdown=plain(report.markdown_content or "", MAX_REPORT_CHARACTERS),
    )
