"""The command: `python -m tools.proto write | check | release`."""

import argparse
import sys
from pathlib import Path

from crosspoll_common.errors import Problem

from .contract import Contract


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.proto")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("write", help="write proto/ and the table in docs/events.md")
    commands.add_parser("check", help="fail if they are stale, invalid, or break the last release")
    release = commands.add_parser("release", help="make proto/ the baseline for later checks")
    release.add_argument(
        "--allow-breaking", action="store_true", help="even if it breaks the last release"
    )
    arguments = parser.parse_args()

    contract = Contract(root=Path(__file__).parents[2])
    try:
        match arguments.command:
            case "write":
                print(f"Files changed: {len(contract.write())}.")
            case "check":
                contract.check()
                print("proto/ is current, valid and compatible with the last release.")
            case "release":
                contract.release(allow_breaking=arguments.allow_breaking)
                print(f"Commit {contract.baseline.relative_to(contract.root)}.")
    except Problem as problem:
        sys.exit(str(problem))


if __name__ == "__main__":
    main()
