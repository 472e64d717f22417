"""Runs every service twice on a NATS cluster, under load and faults, and checks the promises."""

import argparse
import shutil
import signal
import sys
from functools import partial

from tests.chaos.deployment import deployed, new_folder
from tests.chaos.names import MOST_USERS
from tests.chaos.run import EVERY_FAULT, Run, schedule
from tests.chaos.unguarded import GUARDS

SHOWN = 30


def main():
    options = _options()
    faults = {fault.__name__: fault for fault in EVERY_FAULT}
    steps = schedule(options.seed, options.rounds)
    if options.only:
        steps = [tuple(faults[name] for name in options.only)] * options.rounds
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # So that the clean-up runs.
    folder = new_folder()
    print(f"Seed {options.seed}, {len(steps)} steps. Logs are in {folder}", flush=True)
    with deployed(folder, without=options.without) as deployment:
        run = Run(deployment, options.seed, options.users, partial(print, flush=True))
        outcome = run.through(steps)
    print(", ".join(f"{count:,} {name}" for name, count in outcome.counts.items()))
    if outcome.violations:
        print(*outcome.violations[:SHOWN], sep="\n")
        print(f"FAILED with {len(outcome.violations)} violations. {folder} is kept.")
        return 1
    shutil.rmtree(folder)
    print("Every promise held.")
    return 0


def _options():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=1, help="how often each fault strikes")
    parser.add_argument("--users", type=int, default=24)
    parser.add_argument(
        "--only",
        action="append",
        choices=[fault.__name__ for fault in EVERY_FAULT],
        help="strike with just this fault; give several for all at once",
    )
    parser.add_argument("--without", choices=GUARDS, help="take a guard out, to see the run fail")
    options = parser.parse_args()
    if not (1 <= options.rounds <= 20 and 1 <= options.users <= MOST_USERS):
        parser.error(f"--rounds goes from 1 to 20, and --users from 1 to {MOST_USERS}")
    return options


if __name__ == "__main__":
    sys.exit(main())
