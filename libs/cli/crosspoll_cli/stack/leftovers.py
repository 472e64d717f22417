"""End the processes that an earlier run of a server left behind."""

import time
from contextlib import suppress

import psutil

from crosspoll_common.errors import Problem

PROGRAMS = {"nats-server", "postgres", "redis-server"}
PATIENCE = 10


def end_leftovers(tag: str) -> None:
    """Kill every server process that carries the tag. Call it only under the folder's lock.

    A saved pid would not do: pids are reused, and the backends of a killed Postgres live on under
    pids of their own. All three servers are safe to kill.
    """
    deadline = time.monotonic() + PATIENCE
    doomed: set[psutil.Process] = set()
    # A dying process loses its command line before it lets go of its port and its memory.
    while doomed := {process for process in doomed if _is_alive(process)} | _tagged(tag):
        if time.monotonic() > deadline:
            pids = ", ".join(str(process.pid) for process in doomed)
            raise Problem(f"Servers of an earlier run will not stop. End these processes: {pids}.")
        for process in doomed:
            with suppress(psutil.Error):
                process.kill()
        time.sleep(0.01)


def _tagged(tag: str) -> set[psutil.Process]:
    found = set()
    for pid in psutil.pids():
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            if process.name() in PROGRAMS and tag in " ".join(process.cmdline()):
                found.add(process)
    return found


def _is_alive(process: psutil.Process) -> bool:
    try:
        # The main thread of a process shows as a zombie while its other threads are still ending.
        ended = process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
        return process.is_running() and not ended
    except psutil.Error:
        return False
