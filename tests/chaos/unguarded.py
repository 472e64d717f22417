"""`crosspoll`, with one guard taken out: python -m tests.chaos.unguarded GUARD serve NAME..."""

import asyncio
import sys
from collections import Counter, defaultdict
from unittest.mock import patch

from crosspoll_cli.main import main
from crosspoll_common.checkpoints import write_checkpoints
from crosspoll_common.counters import RedisCounters
from crosspoll_common.leases import Lease, LeaseLost
from crosspoll_common.users import Seen
from crosspoll_common.workers import Workers
from crosspoll_router.running import ActionRunner


def _without_duplicate_detection():
    patch.object(Seen, "admit", lambda seen, event: True).start()


def _without_counter_reload():
    build = RedisCounters.__init__

    def build_forgetful(counters, *arguments, model, reload, **more):
        async def start_from_nothing(_user):
            return model()

        build(counters, *arguments, model=model, reload=start_from_nothing, **more)

    patch.object(RedisCounters, "__init__", build_forgetful).start()


def _without_fence():
    """An owner works on when its partitions have been taken, until a few renewals have failed."""
    renew, failures = Lease.renew, Counter()

    async def renew_or_not(lease):
        try:
            return await renew(lease)
        except LeaseLost:
            failures[lease] += 1
            return failures[lease] < 4

    async def advance_whoever_owns_it(lease, connection, log, last, writes=()):
        reached = dict.fromkeys(lease.checkpoints, last.sequence)
        async with connection.transaction():
            await write_checkpoints(connection, lease._schema, log, reached)
            for write in writes:
                await connection.execute(*write)

    patch.object(Lease, "renew", renew_or_not).start()
    patch.object(Lease, "advance", advance_whoever_owns_it).start()
    patch.object(Lease, "check", lambda lease: None).start()


def _without_action_start():
    async def always(*_):
        return True

    patch.object(ActionRunner, "_is_first", always).start()


def _without_separate_jobs():
    """Each service does one job at a time, whoever's it is."""
    work, turns = Workers._work, defaultdict(asyncio.Lock)

    async def work_in_turn(workers, *arguments):
        async with turns[workers]:
            return await work(workers, *arguments)

    patch.object(Workers, "_work", work_in_turn).start()


GUARDS = {
    "duplicate-detection": _without_duplicate_detection,
    "counter-reload": _without_counter_reload,
    "fence": _without_fence,
    "action-start": _without_action_start,
    "separate-jobs": _without_separate_jobs,
}

if __name__ == "__main__":
    GUARDS[sys.argv.pop(1)]()
    main()
