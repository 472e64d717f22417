"""Waits on MiroFish until there is something worth logging, and lets it go at the end."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass

from crosspoll_analyst.simulations.mirofish_steps import WAITS, Failed, Steps
from crosspoll_analyst.simulations.state import Release
from crosspoll_common.errors import Problem
from crosspoll_common.web import BadAnswer
from crosspoll_events.simulations import SimulationProgress, SimulationReport
from crosspoll_outside.mirofish import MiroFishClient, MiroFishLacks, MiroFishRefused

RELEASE_TRIES = 12


@dataclass(frozen=True)
class Pace:
    """In seconds."""

    first_pause: float = 0.25
    longest_pause: float = 5
    watch: float = 300
    """How long a job looks before it logs that nothing has changed."""


async def watch(steps: Steps, pace: Pace) -> SimulationProgress | SimulationReport:
    """Raises `Failed`. An outage is waited out: the rules say for how long."""
    before, began, pause = steps.run.progress, time.monotonic(), pace.first_pause
    while True:
        trouble = ""
        try:
            after = await steps.take()
        except Failed:
            raise
        except MiroFishRefused as refusal:
            if before.step not in WAITS or refusal.status < 500:
                raise _explained(refusal, steps) from None
            trouble = str(refusal)
        except BadAnswer as problem:
            # The longer pause lets a request that is still on its way leave its trace.
            steps.in_doubt, trouble, pause = True, str(problem), pace.longest_pause
        except Problem as problem:
            trouble = str(problem)
        else:
            if isinstance(after, SimulationReport):
                return after
            if _place(after) != _place(before):
                steps.in_doubt &= after.step == before.step
                return after.model_copy(update={"trouble": "", "idle_seconds": 0})
        await asyncio.sleep(pause)
        pause, waited = min(pause * 1.5, pace.longest_pause), time.monotonic() - began
        if waited >= (pace.watch if trouble == before.trouble else pace.longest_pause):
            idle = before.idle_seconds + round(waited)
            return before.model_copy(update={"trouble": trouble, "idle_seconds": idle})


async def release(client: MiroFishClient, wanted: Release, pace: Pace) -> str:
    """Returns why it could not be done, if so."""
    if wanted.may_be_starting:
        await asyncio.sleep(pace.longest_pause)
    trouble = ""
    for _ in range(RELEASE_TRIES):
        try:
            state = await client.get_status(wanted.mirofish_id)
            if state.runner_status in ("starting", "running", "paused"):
                await client.stop(wanted.mirofish_id)
            with suppress(MiroFishRefused):  # It is closed already, or was never opened.
                await client.close_environment(wanted.mirofish_id)
            return ""
        except Problem as problem:
            trouble = str(problem)
            await asyncio.sleep(pace.longest_pause)
    return trouble


def _place(progress: SimulationProgress) -> tuple[str, int]:
    return progress.step, progress.percent


def _explained(refusal: MiroFishRefused, steps: Steps) -> Failed:
    step = steps.run.progress.step
    if steps.in_doubt and step not in WAITS and isinstance(refusal, MiroFishLacks):
        return Failed(
            f"MiroFish cannot say whether it took the step `{step}`, which was cut short. "
            "It was not sent again, since that could be paid for twice. Submit it again."
        )
    return Failed(f"At the step `{step}`, {refusal}")
