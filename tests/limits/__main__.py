"""`make limits`. It exits non-zero unless each is taken at its figure, and refused past it."""

import argparse
import sys

from tests.limits import api, documents, gateway, operating, sources
from tests.limits.caps import in_a_child
from tests.limits.limit import limits_in

COLUMNS = "{:30}{:>13}{:>17}{:>17}"


def main():
    parser = argparse.ArgumentParser(prog="make limits")
    parser.add_argument("words", nargs="*", help="only the limits with one of these in their name")
    words = parser.parse_args().words or [""]
    of_readers, of_the_api = (
        [each for each in limits_in(*modules) if any(word in each.name for word in words)]
        for modules in ((sources, documents, operating), (api,))
    )
    if not (of_readers or of_the_api):
        parser.error("no limit has such a name")
    print(COLUMNS.format("Limit", "Figure", "Taken in", "Refused in"))
    held = [holds(each, _in_a_child) for each in of_readers]
    if of_the_api:
        with gateway.running() as running:
            held += [holds(each, running.tried) for each in of_the_api]
    print(f"{sum(held)} of {len(held)} hold.")
    sys.exit(not all(held))


def holds(limit, tried):
    trials = {size: tried(limit, size) for size in limit.sizes}
    taken, *refused = trials.values()
    print(COLUMNS.format(limit.name, f"{limit.most:,}", _cost([taken]), _cost(refused)), flush=True)
    faults = {size: fault for size in trials if (fault := limit.fault_in(trials[size], size))}
    for size, fault in faults.items():
        print(f"  FAILED at {size:,}: {fault}", flush=True)
    return not faults


def _in_a_child(limit, size):
    return in_a_child(limit.prepare(size), limit.megabytes, limit.seconds)


def _cost(trials):
    seconds, megabytes = max(t.seconds for t in trials), max(t.megabytes for t in trials)
    return f"{seconds:.2f} s {megabytes:5.0f} MB"


if __name__ == "__main__":
    main()
