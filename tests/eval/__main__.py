"""`make eval`. It exits non-zero if a target is missed."""

import argparse
import os
import sys
from pathlib import Path

from tests.eval import answers, finance, forecasts, learning, promotion, routines, verifier

SIMULATED = {"learning": learning.run, "promotion": promotion.run}
ON_DATA = {
    "routines": routines.run,
    "answers": answers.run,
    "verifier": verifier.run,
    "finance": finance.run,
    "forecasts": forecasts.run,
}


def main():
    parser = argparse.ArgumentParser(prog="make eval")
    parser.add_argument("--data", type=Path, default=os.environ.get("CROSSPOLL_EVAL_DATA"))
    parser.add_argument("--only", action="append", choices=[*SIMULATED, *ON_DATA])
    arguments = parser.parse_args()
    missed = []
    for name in arguments.only or [*SIMULATED, *ON_DATA]:
        if name in ON_DATA and not arguments.data:
            print(f"Skipped {name}: name the folder of public data, as in `make eval DATA=folder`.")
        elif not (ON_DATA[name](arguments.data) if name in ON_DATA else SIMULATED[name]()):
            missed.append(name)
    sys.exit(f"Targets missed in: {', '.join(missed)}." if missed else 0)


if __name__ == "__main__":
    main()
