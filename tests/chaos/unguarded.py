"""`crosspoll`, with one guard taken out: python -m tests.chaos.unguarded GUARD serve NAME..."""

import sys
from unittest.mock import patch

from crosspoll_cli.main import main
from crosspoll_common.counters import RedisCounters
from crosspoll_common.leases import Lease
from crosspoll_common.users import Seen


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
    async def update_whoever_owns_it(lease, connection, assignments, *values):
        query = f"UPDATE {lease._schema}.partitions SET {assignments} WHERE number = ANY($1)"
        await connection.execute(query, list(lease.checkpoints), *values)

    patch.object(Lease, "_update", update_whoever_owns_it).start()
    patch.object(Lease, "check", lambda lease: None).start()


GUARDS = {
    "duplicate-detection": _without_duplicate_detection,
    "counter-reload": _without_counter_reload,
    "fence": _without_fence,
}

if __name__ == "__main__":
    GUARDS[sys.argv.pop(1)]()
    main()
