"""Caps on a process's memory and time, as only Linux enforces them."""

import math
import multiprocessing
import resource
import signal
import time

import psutil

from crosspoll_common.errors import Problem
from crosspoll_events.settings_text import BadSetting
from crosspoll_llm.failure import Failure
from tests.limits.limit import MB, Trial


def cap(process, megabytes, seconds):
    """On top of what it has used so far."""
    for kind, most in (
        (resource.RLIMIT_AS, process.memory_info().vms + megabytes * MB),
        (resource.RLIMIT_CPU, math.ceil(cpu_seconds(process) + seconds)),
    ):
        process.rlimit(kind, (most, most))


def cpu_seconds(process):
    used = process.cpu_times()
    return used.user + used.system + used.children_user + used.children_system


def in_a_child(call, megabytes, seconds):
    """A fork has the input and the imports already, so only the reading is measured."""
    forks = multiprocessing.get_context("fork")
    results = forks.SimpleQueue()
    child = forks.Process(target=lambda: results.put(_measured(call, megabytes, seconds)))
    child.start()
    child.join()
    if child.exitcode == -signal.SIGKILL:
        return Trial(crash=f"killed at its cap of {seconds} s", seconds=seconds)
    return Trial(crash=f"ended with status {child.exitcode}") if child.exitcode else results.get()


def _measured(call, megabytes, seconds):
    process = psutil.Process()
    resident, start, refusal, crash = process.memory_info().rss, _spent(), "", ""
    cap(process, megabytes, seconds)
    try:
        call()
    except Exception as error:
        if isinstance(error, MemoryError) or isinstance(error.__cause__, MemoryError):
            crash = f"needs over {megabytes} MB"
        elif isinstance(error, Problem | BadSetting | Failure):
            refusal = str(error)[:500]
        else:
            crash = repr(error)[:500]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return Trial(refusal, crash, _spent() - start, max(peak - resident, 0) / MB)


def _spent():
    """With its children's, since a PDF is read in one."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
