"""Takes a simulation's next step, or answers a message about its report."""

import ssl
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from functools import cache, partial
from uuid import uuid4

import httpx

from crosspoll_analyst.simulations import mirofish_watch, scenario
from crosspoll_analyst.simulations.mirofish_steps import Steps
from crosspoll_analyst.simulations.mirofish_watch import Pace
from crosspoll_analyst.simulations.projection import row_of
from crosspoll_analyst.simulations.seed import for_model
from crosspoll_analyst.simulations.state import Chat, Release, Run
from crosspoll_analyst.simulations.wording import MAX_REPLY_CHARACTERS, plain
from crosspoll_common.errors import Problem
from crosspoll_common.resources import Resources
from crosspoll_common.rules import Job
from crosspoll_common.web import Web
from crosspoll_events.envelope import Event, Origin
from crosspoll_events.simulations import (
    NO_ENGINE,
    MiroFishReleased,
    SimulationChatOpened,
    SimulationProgress,
    SimulationReplied,
    SimulationReport,
    SimulationStepTaken,
    SimulationTerms,
)
from crosspoll_events.spending import QUESTIONS, ModelAttempt
from crosspoll_llm import Providers
from crosspoll_llm.log_purse import LogPurse
from crosspoll_outside.mirofish import MiroFishClient
from crosspoll_outside.settings import OutsideSettings

EXCHANGES_RECALLED = 5
NO_MIROFISH = "MiroFish is not set up here: the operator has to set CROSSPOLL_MIROFISH_URL."


class Simulator:
    def __init__(
        self,
        resources: Resources,
        providers: Providers,
        mirofish_url: str | None = None,
        pace: Pace | None = None,
    ) -> None:
        self._resources, self._providers, self._pace = resources, providers, pace or Pace()
        if mirofish_url is None:
            mirofish_url = OutsideSettings.from_environment().address("mirofish")
        self._mirofish_url = mirofish_url
        self._claims: set[str] = set()
        """Of steps that this process led up to and has not tried. Any other is in doubt."""

    async def run(self, user: str, job: Job) -> Event:
        match work := job.request:
            case Run():
                return await self._step(user, work)
            case Chat(opened=opened):
                try:
                    return await self._reply(user, opened)
                except Problem as problem:
                    return SimulationReplied(**dict(opened), problem=str(problem))
            case Release():
                return await self._release(work)
        raise TypeError(f"{type(work).__name__} is no work of a simulation")

    async def _step(self, user: str, run: Run) -> SimulationStepTaken:
        try:
            match run.progress.engine:
                case "scenario":
                    return await self._imagine(user, run)
                case "mirofish":
                    return await self._follow_mirofish(run)
                case None:
                    return _taken(run, await self._choose_engine(run.terms))
        except Problem as problem:
            return _taken(run, run.progress, problem=str(problem))

    async def _choose_engine(self, terms: SimulationTerms) -> SimulationProgress:
        if not terms.mirofish:
            return scenario.beginning(terms)
        try:
            async with self._mirofish() as client:
                await client.check()
        except Problem as problem:
            if not terms.chain:
                cause = f"MiroFish is down. {problem} " if self._mirofish_url else ""
                raise Problem(f"{cause}{NO_ENGINE}") from None
            return scenario.beginning(terms, f"It was run without MiroFish. {problem}")
        first = SimulationProgress(engine="mirofish", step="ontology", rounds=terms.rounds)
        return self._claimed(first)

    async def _follow_mirofish(self, run: Run) -> SimulationStepTaken:
        in_doubt = run.progress.claim not in self._claims
        self._claims.discard(run.progress.claim)
        async with self._mirofish() as client:
            steps = Steps(client, run, in_doubt)
            after = await mirofish_watch.watch(steps, self._pace)
        if isinstance(after, SimulationReport):
            return _taken(run, after)
        return _taken(run, after if steps.in_doubt else self._claimed(after))

    async def _imagine(self, user: str, run: Run) -> SimulationStepTaken:
        terms, progress = run.terms, run.progress
        answer = await self._providers.complete(
            terms.chain,
            partial(scenario.prompt, progress.step, terms, progress),
            scenario.OUTPUTS[progress.step],
            self._purse(user, run.origin),
        )
        if answer.value is None:
            return _taken(run, progress, answer.attempts, _no_model(answer.attempts))
        if for_model(terms.seed, hosted=answer.hosted) != for_model(terms.seed, hosted=True):
            progress = progress.model_copy(update={"local_only": True})
            run = run.model_copy(update={"progress": progress})
        if after := scenario.after(progress, answer.value, answer.model):
            return _taken(run, after, answer.attempts)
        useless = f"{answer.model} wrote nothing usable. Submit it again, or name another model."
        return _taken(run, progress, answer.attempts, useless)

    async def _reply(self, user: str, chat: SimulationChatOpened) -> SimulationReplied:
        postgres, row_id = self._resources.postgres, row_of(chat)
        row = await postgres.fetchrow(
            "SELECT * FROM analyst.simulations WHERE (user_id, id) = ($1, $2)", user, row_id
        )
        if not row or row["status"] != "completed":
            raise Problem("That simulation has no report to ask about.")
        latest = await postgres.fetch(
            """
            SELECT message, reply FROM analyst.simulation_messages
            WHERE user_id = $1 AND starts_with(id, $2) AND reply <> '' ORDER BY time DESC LIMIT $3
            """,
            *(user, f"{row_id}/", EXCHANGES_RECALLED),
        )
        earlier = [(each["message"], each["reply"]) for each in reversed(latest)]
        progress = SimulationProgress.model_validate(row["progress"])
        if progress.engine == "mirofish":
            if not chat.mirofish:
                raise Problem(
                    "MiroFish wrote this report. Add mirofish to research.outside to ask."
                )
            async with self._mirofish() as client:
                return _replied(
                    chat, await client.chat(progress.ids.simulation_id, chat.message, earlier)
                )
        terms = SimulationTerms.model_validate(row["terms"])
        report = SimulationReport.model_validate(row["report"])
        answer = await self._providers.complete(
            chat.chain,
            partial(scenario.chat_prompt, terms, progress, report, earlier, chat.message),
            scenario.ChatReply,
            self._purse(user, Origin.model_validate(row["origin"])),
        )
        if answer.value is None:
            problem = _no_model(answer.attempts) if chat.chain else NO_ENGINE
            return SimulationReplied(**dict(chat), problem=problem, attempts=answer.attempts)
        return _replied(chat, answer.value.reply, answer.attempts)

    async def _release(self, wanted: Release) -> MiroFishReleased:
        problem = NO_MIROFISH
        with suppress(Problem):
            async with self._mirofish() as client:
                problem = await mirofish_watch.release(client, wanted, self._pace)
        return MiroFishReleased(mirofish_id=wanted.mirofish_id, problem=problem)

    def _claimed(self, progress: SimulationProgress) -> SimulationProgress:
        self._claims.add(claim := uuid4().hex)
        return progress.model_copy(update={"claim": claim})

    def _purse(self, user: str, simulation: Origin) -> LogPurse:
        return LogPurse(self._resources.log, "analyst", user, simulation, QUESTIONS)

    @asynccontextmanager
    async def _mirofish(self) -> AsyncIterator[MiroFishClient]:
        """The operator gave the address, so it may be a private one."""
        if not (url := self._mirofish_url):
            raise Problem(NO_MIROFISH)
        async with aclosing(Web(_tls(url))) as web:
            yield MiroFishClient(web.client(allow_private=True), url)


@cache
def _tls(url: str) -> ssl.SSLContext:
    """Loading the authorities is slow, and plain HTTP can do with trusting none."""
    is_plain = url.startswith("http://")
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if is_plain else httpx.create_ssl_context()


def _taken(
    run: Run,
    after: SimulationProgress | SimulationReport,
    attempts: tuple[ModelAttempt, ...] = (),
    problem: str = "",
) -> SimulationStepTaken:
    if isinstance(after, SimulationReport):
        progress, report = run.progress.model_copy(update={"percent": 100, "trouble": ""}), after
    else:
        progress, report = after, None
    return SimulationStepTaken(
        case_id=run.case_id,
        simulation_id=run.simulation_id,
        turn=run.turn,
        progress=progress,
        report=report,
        attempts=attempts,
        problem=problem,
    )


def _replied(
    chat: SimulationChatOpened, said: str, attempts: tuple[ModelAttempt, ...] = ()
) -> SimulationReplied:
    reply = plain(said, MAX_REPLY_CHARACTERS)
    problem = "" if reply else "The reply was empty. Ask again."
    return SimulationReplied(**dict(chat), reply=reply, problem=problem, attempts=attempts)


def _no_model(attempts: Sequence[ModelAttempt]) -> str:
    if not attempts:
        return (
            "It holds something private or local-only, and each of your models is hosted. "
            "Name a local one with `crosspoll settings set research.model=ollama:NAME`."
        )
    return " ".join(["No model answered.", *(f"{each.model}: {each.detail}" for each in attempts)])
