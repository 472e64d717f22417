"""Starts `crosspoll` without paying for its imports each time, which is most of what it costs.

A fork is a process of its own, with its own environment, streams, signals and exit status.
The packaging, chaos and production deployment tests start the command from nothing.
"""

import atexit
import json
import os
import select
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile

from crosspoll_common.service import SERVICES

COMMAND = str(Path(sys.executable).with_name("crosspoll"))
# Nothing of crosspoll_cli, which reads its environment as it is imported.
OF_A_CLIENT = ("crosspoll_client", "typer", "rich.progress", "httpcore")
OF_THE_SERVICES = (
    *OF_A_CLIENT,
    "crosspoll_common.host",
    *(f"crosspoll_{name}.wiring" for name in SERVICES),
)
NEED_THE_SERVICES = {"up", "serve", "agenda", "preview", "backtest"}
READ_BY_THE_INTERPRETER = ("PYTHON", "LANG", "LC_")
_AT_THE_START = dict(os.environ)


def start(arguments, env=None, cwd=None, *, stdout, stderr):
    """As `Popen`, with open files for streams. What a fork cannot be is started as usual."""
    arguments, env = list(map(str, arguments)), dict(os.environ if env is None else env)
    with Path(os.devnull).open() as stdin:
        if _can_fork(arguments, env):
            return Fork(arguments, env, cwd or Path.cwd(), (stdin, stdout, stderr))
        return subprocess.Popen(
            arguments, env=env, cwd=cwd, stdin=stdin, stdout=stdout, stderr=stderr
        )


def run(arguments, env=None, cwd=None):
    """As `subprocess.run`, capturing text."""
    with TemporaryFile("w+") as out, TemporaryFile("w+") as err:
        process = start(arguments, env, cwd, stdout=out, stderr=err)
        try:
            code = process.wait(180)
        finally:
            process.send_signal(signal.SIGKILL)
        out.seek(0)
        err.seek(0)
        return subprocess.CompletedProcess(arguments, code, out.read(), err.read())


class Fork:
    """As much of `Popen` as the tests use."""

    def __init__(self, arguments, env, cwd, streams):
        self.args, self.returncode = arguments, None
        modules = OF_THE_SERVICES if arguments[1] in NEED_THE_SERVICES else OF_A_CLIENT
        request = json.dumps({"arguments": arguments, "env": env, "cwd": str(cwd)}).encode()
        ours, theirs = os.pipe()
        self._reports = os.fdopen(ours, "rb", buffering=0)
        socket.send_fds(_server(modules), [request], [theirs, *(s.fileno() for s in streams)])
        os.close(theirs)
        self.pid = int(self._reports.readline())

    def wait(self, timeout=None):
        if self.returncode is None:
            ending = select.poll()
            ending.register(self._reports, select.POLLIN)
            if not ending.poll(None if timeout is None else timeout * 1000):
                raise subprocess.TimeoutExpired(self.args, timeout)
            with self._reports:
                self.returncode = int(self._reports.readline())
        return self.returncode

    def poll(self):
        with suppress(subprocess.TimeoutExpired):
            return self.wait(0)

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)


def _can_fork(arguments, env):
    changed = {name for name, _ in env.items() - _AT_THE_START.items()}
    return (
        sys.platform == "linux"  # The system libraries of macOS do not survive a fork.
        and arguments[0] == COMMAND
        and len(arguments) > 1
        and not any(name.startswith(READ_BY_THE_INTERPRETER) for name in changed)
    )


@cache
def _server(modules):
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    command = [sys.executable, "-P", Path(__file__).with_name("fork_server.py"), *modules]
    with theirs:
        # Given a file for its output, Python would go on believing that a fork's can seek.
        server = subprocess.Popen(
            command, env=_AT_THE_START, stdin=theirs, stdout=subprocess.PIPE, process_group=0
        )
    atexit.register(server.wait)
    atexit.register(ours.close)
    return ours
