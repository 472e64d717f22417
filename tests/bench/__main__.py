"""Runs the benchmarks, each on fresh servers, and fails if a target is missed."""

import argparse
import gc
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

# Each module's `run` takes an empty folder and the options, prints figures and returns targets.
BENCHMARKS = (
    "rebuild",
    "verdicts",
    "burst",
    "latency",
    "population",
    "history",
    "calls",
    "rest",
    "questions",
    "search",
)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("--only", choices=BENCHMARKS, action="append", help="run just this one")
    parser.add_argument("--scale", type=float, default=1, help="the share of the full size")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    if options.scale <= 0 or options.repeats < 1:
        parser.error("--scale and --repeats must be above zero")

    gc.set_threshold(500_000, 20, 20)  # As the host does, and so for the rivals too.
    sys.stdout.reconfigure(line_buffering=True)
    targets = []
    for name in options.only or BENCHMARKS:
        print(f"\n== {name}")
        with TemporaryDirectory() as folder:
            reached = import_module(f"tests.bench.{name}").run(Path(folder), options)
        print(*reached, sep="\n")
        targets += reached
    print("\n== all", *targets, sep="\n")
    return 0 if all(target.met for target in targets) else 1


if __name__ == "__main__":
    sys.exit(main())
