"""A script that installs conda packages: CHANNEL DOWNLOADS PREFIX SPEC...

It runs in a process of its own so that rattler's threads, and the memory that a channel's index
takes, end with the install.
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(channel: str, downloads: Path, prefix: Path, specs: list[str]) -> None:
    records = await rattler.solve(
        [channel],
        specs,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)


if __name__ == "__main__":
    channel, downloads, prefix, *specs = sys.argv[1:]
    # Both paths leave by _exit: rattler's threads can crash an interpreter that is shutting down.
    try:
        asyncio.run(install(channel, Path(downloads), Path(prefix), specs))
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)
