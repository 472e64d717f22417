"""Takes one turn of a review. A turn always ends: to try it again for ever would pay for ever."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import structlog

from crosspoll_analyst.evolution.archive import Archive
from crosspoll_analyst.evolution.asking import Asker, Unanswered
from crosspoll_analyst.evolution.contests import CONTESTS
from crosspoll_analyst.evolution.pairs import Pair
from crosspoll_analyst.evolution.promotion import FEWEST_TESTS, MOST_TESTS
from crosspoll_analyst.evolution.records import Record, failure_of, families, untouched
from crosspoll_analyst.evolution.rewriting import rewrite
from crosspoll_analyst.evolution.state import EvolutionWork, Trial
from crosspoll_analyst.grounding.judges import Judge
from crosspoll_common.errors import Problem
from crosspoll_common.failures import describe
from crosspoll_common.local_models import LocalModels, ModelsOverNats
from crosspoll_common.resources import Resources
from crosspoll_common.rules import Job
from crosspoll_events.envelope import Event, derived_id
from crosspoll_events.prompts import PromptLeftAlone, PromptName, PromptPairTested, PromptRewritten
from crosspoll_llm import Providers

logger = structlog.get_logger()

T = TypeVar("T")

TURN_SECONDS = 1_500
MOST_FAILURES = 5


@dataclass(frozen=True)
class Coach:
    resources: Resources
    providers: Providers

    async def run(self, user: str, job: Job) -> Event:
        work, log = job.request, self.resources.log
        assert isinstance(work, EvolutionWork)
        asker = Asker(log, self.providers, user, job.origin)
        archive = Archive(self.resources.postgres, log.nats, user)
        turn = Turn(work, archive, asker, ModelsOverNats(log.nats))
        try:
            async with asyncio.timeout(TURN_SECONDS):
                return await (turn.test(work.trial) if work.trial else turn.rewrite())
        except Problem as problem:
            return turn.left_alone(problem=f"{problem} The tests so far are kept.")
        except Exception as error:
            logger.error("a review of prompts failed", user=user, error=describe(error))
            return turn.left_alone(problem=f"It failed: {describe(error)}.")


@dataclass(frozen=True)
class Turn:
    work: EvolutionWork
    archive: Archive
    asker: Asker
    models: LocalModels

    @property
    def name(self) -> PromptName:
        return self.work.current.prompt_name

    def left_alone(self, note: str = "", problem: str = "") -> PromptLeftAlone:
        return PromptLeftAlone(
            turn_id=self.work.turn_id, prompt_name=self.name, note=note, problem=problem
        )

    async def rewrite(self) -> Event:
        work, read = self.work, await self.archive.used_by(self.name)
        records = await self.archive.records(read)
        # Not even a local model reads a private case: what it wrote could go to a hosted one.
        fresh = (r for r in records if r.case.id not in read and not r.is_private(work.unshared_at))
        found = [(r.case.id, told) for r in fresh if (told := failure_of(r, work.current))]
        if not (failures := dict(found[:MOST_FAILURES])):
            return self.left_alone()
        if (count := len(self._fit(records, read | failures.keys()))) < FEWEST_TESTS:
            return self.left_alone(
                f"The {self.name} prompt has failures to learn from, but a trial needs "
                f"{FEWEST_TESTS} to {MOST_TESTS} cases on other questions, and you have {count}."
            )
        earlier = await self.archive.guidance(self.name)
        rewriting = partial(
            rewrite,
            self.asker,
            current=work.current,
            failures=[*failures.values()],
            earlier=earlier,
        )
        written = await _first_to_answer(work.chain, rewriting)
        kin = ([record.case.id for record in family] for family in families(records))
        return PromptRewritten(
            turn_id=work.turn_id,
            prompt_name=self.name,
            case_ids=tuple(each for ids in kin if failures.keys() & ids for each in ids),
            guidance=written if isinstance(written, str) else "",
            objection="" if isinstance(written, str) else written.reason,
        )

    async def test(self, trial: Trial) -> Event:
        work, done = self.work, trial.tally.tests
        used = await self.archive.used_by(self.name, trial.id)
        if not (fit := self._fit(await self.archive.records(used), used)):
            return self.left_alone(
                f"Version {trial.started.number} of the {self.name} prompt has had {done} of the "
                f"{FEWEST_TESTS} to {MOST_TESTS} tests that a trial needs. It waits for cases on "
                "other questions."
            )
        # In another order each run, so that a case which no model can take holds up no trial.
        record = min(fit, key=lambda each: derived_id(work.run_id, each.case.id))

        async def play(model: str) -> PromptPairTested:
            pair = Pair(self.asker, model, Judge(self.models), self.name, record.case)
            incumbent, challenger, outcome = await pair.play(work.current, trial.started)
            return PromptPairTested(
                turn_id=work.turn_id,
                prompt_name=self.name,
                trial_id=trial.id,
                case_id=record.case.id,
                model=self.asker.providers.full_name(model),
                incumbent=incumbent,
                challenger=challenger,
                outcome=outcome,
            )

        return await _first_to_answer(self._allowed(record), play)

    def _fit(self, records: Sequence[Record], used: set[str]) -> list[Record]:
        """One case of each family that was not used, if the prompt can be run on it."""
        data_for = CONTESTS[self.name].data_for
        fit = (
            next((r for r in family if self._allowed(r) and data_for(r.case)), None)
            for family in untouched(records, used)
        )
        return [record for record in fit if record]

    def _allowed(self, record: Record) -> Sequence[str]:
        chain = self.work.chain
        return self.asker.local(chain) if record.is_private(self.work.unshared_at) else chain


async def _first_to_answer(chain: Sequence[str], work: Callable[[str], Awaitable[T]]) -> T:
    """One model does all of the work, or the next does it from the start."""
    problems = []
    for model in chain:
        try:
            return await work(model)
        except Unanswered as problem:
            problems.append(str(problem))
    raise Problem(f"No model could be asked. {' '.join(problems)}".strip())
