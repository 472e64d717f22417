"""`make fuzz`. It exits non-zero if a parser raised what is not its own error, or was slow."""

import argparse
import gc
import sys
from pathlib import Path
from random import Random
from tempfile import mkdtemp

from tests.fuzz import growth, mutation
from tests.fuzz.targets import TARGETS


def main():
    parser = argparse.ArgumentParser(prog="make fuzz")
    parser.add_argument("--seconds", type=float, default=6, help="of CPU, for each target")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--target", action="append", choices=TARGETS)
    parser.add_argument("--replay", type=Path, help="a finding, to see its traceback")
    arguments = parser.parse_args()
    if path := arguments.replay:
        taken = TARGETS[path.name.partition(".")[0]].takes(path.read_bytes())
        return print("Taken." if taken else "Refused.")

    folder, half = Path(mkdtemp(prefix="crosspoll-fuzz-")), arguments.seconds / 2
    targets = [TARGETS[name] for name in arguments.target or TARGETS]
    print(f"Growing the seeds of {len(targets)} targets, then mutating them.", flush=True)
    gc.freeze()  # Or a large input would pay for a collection of all that was imported.
    # Before the code is instrumented, which would distort its times.
    grown = [growth.search(folder, each, Random(arguments.seed), half) for each in targets]
    gc.unfreeze()
    mutation.instrument()
    print(f"{'Target':20}{'Grown':>8}{'Mutated':>10}{'Findings':>10}", flush=True)
    for target, count in zip(targets, grown, strict=True):
        mutated = mutation.search(folder, target, arguments.seed, half)
        found = len(list(folder.glob(f"{target.name}.*")))
        print(f"{target.name:20}{count:8,}{mutated:10,}{found:10}", flush=True)
    if findings := sorted(folder.iterdir()):
        sys.exit(
            "\n".join(['See each with `make fuzz ARGS="--replay FILE"`:', *map(str, findings)])
        )
    folder.rmdir()


if __name__ == "__main__":
    main()
