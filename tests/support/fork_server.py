"""Imports some modules once, then forks a `crosspoll` command for each request on its input.

Its arguments are the modules. It leads a process group, which it ends when its input does.
"""

import gc
import json
import os
import signal
import socket
import sys
import time
from contextlib import suppress
from importlib import import_module

LONGEST_REQUEST = 2**20


def prepare(modules):
    gc.disable()
    for module in modules:
        import_module(module)
    from crosspoll_events import EVENT_TYPES

    for kind in EVENT_TYPES.values():
        kind.model_rebuild()
    gc.freeze()  # Or each fork would copy every page that its collector looks at.
    gc.enable()


def serve():
    """Returns only in a fork, with the request that it is for."""
    with socket.socket(fileno=os.dup(0)) as requests:
        while True:
            request, descriptors, *_ = socket.recv_fds(requests, LONGEST_REQUEST, 4)
            if not request:
                os.killpg(os.getpid(), signal.SIGTERM)  # The tests are over.
            if os.fork() == 0:
                return json.loads(request), descriptors
            for descriptor in descriptors:
                os.close(descriptor)
            with suppress(ChildProcessError):
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass


def fork_and_report(report, streams):
    """Returns in the command's process. Its parent reports its id, and later its exit status."""
    if not (pid := os.fork()):
        return os.close(report)
    try:
        for stream in streams:
            os.close(stream)
        os.write(report, b"%d\n" % pid)
        os.write(report, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    finally:
        os._exit(0)


def become(arguments, env, cwd, streams):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    sys.argv = arguments
    import_module("crosspoll_cli.main").main()


if __name__ == "__main__":
    prepare(sys.argv[1:])
    request, (report, *streams) = serve()
    fork_and_report(report, streams)
    become(**request, streams=streams)
