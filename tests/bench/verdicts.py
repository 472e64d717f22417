"""Predictions go through safety to verdicts in the log, beside `eventsourcing` and the floor."""

import asyncio

import psutil

from crosspoll_cli.stack import LocalStack
from crosspoll_common import clock
from crosspoll_common.config import Config
from crosspoll_common.logs import configure_logs
from crosspoll_common.resources import connect
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.envelope import new_input
from crosspoll_events.predictions import PredictionsMade
from crosspoll_events.settings_text import resolve
from crosspoll_events.verdicts import CardApproved
from crosspoll_safety import wiring
from tests.bench import verdict_rivals
from tests.bench.measure import Stopwatch, Target
from tests.bench.people import Person
from tests.support.servers import config_for, eventually, logged, running, wipe

PREDICTIONS = 5_000
EVENTSOURCING_SHARE = 0.2
AT_ONCE = 500
SETTINGS = SettingsChanged(settings=resolve({"delivery.quiet_hours.enabled": "false"}))


def run(folder, options):
    count = max(AT_ONCE, round(PREDICTIONS * options.scale))
    lived = Person(seed=0).live().events(PredictionsMade)
    reminders = [p for event in lived for p in event.data.predictions if p.rule == "meeting_soon"]
    configure_logs("info", folder / "safety.log")  # It pays for its log lines, as when deployed.
    with LocalStack(folder) as stack:
        watch = Stopwatch(psutil.Process(stack.pid("nats")))
        for _ in range(options.repeats):
            asyncio.run(_race(stack.addresses, watch, _one_each(count, reminders)))
    watch.report()
    return [
        Target(f"verdicts beside {rival}", watch.ratios("crosspoll", rival), at_least)
        for rival, at_least in (("eventsourcing", 2), ("the floor", 0.5))
    ]


def _one_each(count, reminders):
    """One for each of that many people, so that no commit can fold two into one state."""
    now = clock.now()
    made = {}
    for number in range(count):
        old = reminders[number % len(reminders)]
        times = {"timestamp": now, "expires_at": now + (old.expires_at - old.timestamp)}
        made[f"user{number}"] = PredictionsMade(predictions=(old.model_copy(update=times),))
    return made


async def _race(addresses, watch, made):
    await wipe(addresses)
    config = config_for(addresses, lease_seconds=Config().lease_seconds)
    async with connect(config) as resources, wiring.service(resources) as safety:
        log, database = resources.log, resources.postgres
        async with running(safety, resources):
            await _tell(log, dict.fromkeys(made, SETTINGS))
            known = "SELECT count(*) = $1 FROM safety.states"
            await eventually(lambda: database.fetchval(known, len(made)))
        events = await _tell(log, made)
        end = await log.last_sequence()

        # It has the backlog in before it counts as started. So it is timed with its start.
        async with watch.timing("crosspoll", len(made)), running(safety, resources):
            assert await log.last_sequence() == end + len(made)
        approved = await logged(resources, CardApproved)
        assert {event.user for event in approved} == made.keys()

        async with watch.timing("the floor", len(made)):
            await verdict_rivals.floor(log.nats, database, len(made))
        assert await log.last_sequence() == end + 2 * len(made)

    some = events[: round(len(events) * EVENTSOURCING_SHARE)]
    with verdict_rivals.process_application(addresses.postgres_url, some) as work:
        async with watch.timing("eventsourcing", len(some)):
            work()


async def _tell(log, inputs):
    now = clock.now()
    events = [new_input(data, user=user, time=now, source="test") for user, data in inputs.items()]
    for start in range(0, len(events), AT_ONCE):
        await asyncio.gather(*map(log.append, events[start : start + AT_ONCE]))
    return events
