"""`python -m tests.compat NAME` makes the present code a release that later ones are held to."""

import argparse
import sys
from pathlib import Path

from crosspoll_common.errors import Problem
from tests.compat.promises import as_text, breaks, from_text, snapshot_of
from tests.compat.recording import next_folder, record
from tests.compat.surfaces import SURFACES
from tools.proto.contract import Contract


def release(name, *, allow_breaking):
    """The checks come first, and then the recording, so that a failure changes nothing."""
    contract = Contract(Path(__file__).parents[2])
    present = {snapshot_of(surface): set(promises()) for surface, promises in SURFACES.items()}
    if not allow_breaking:
        contract.check()
        _refuse_breaks(present)
    recording = record(next_folder(name))
    contract.release(allow_breaking=allow_breaking)
    for snapshot, promises in present.items():
        snapshot.write_text(as_text(promises), "utf-8")
    return recording


def _refuse_breaks(present):
    found = [
        line
        for snapshot, promises in present.items()
        for line in breaks(from_text(snapshot.read_text("utf-8")), promises)
    ]
    if found:
        raise Problem("\n".join(["This breaks the last release:", *found]))


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.compat")
    parser.add_argument("name", help="of the release, such as its version and its commit")
    parser.add_argument("--allow-breaking", action="store_true", help="even if it breaks the last")
    arguments = parser.parse_args()
    try:
        recording = release(arguments.name, allow_breaking=arguments.allow_breaking)
    except Problem as problem:
        sys.exit(str(problem))
    events = recording.events()
    print(
        f"Recorded {len(events):,} events of {len({each['type'] for each in events})} types "
        f"in {recording.folder.name}. Commit tests/compat and proto/released.binpb."
    )


if __name__ == "__main__":
    main()
