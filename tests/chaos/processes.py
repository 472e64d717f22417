"""A child process that can be killed, frozen and started again, and cannot outlive the run."""

import os
import signal
import subprocess
import sys

from crosspoll_cli.stack.command import LAUNCHER
from tests.support import forks

EXIT_PATIENCE_SECONDS = 120


class Process:
    def __init__(self, name, arguments, folder, variables=None, *, forked=False):
        """A `crosspoll` that is `forked` skips its imports, which are most of what it costs."""
        self.name, self.log = name, folder / f"{name}.log"
        self._arguments, self._variables = arguments, variables or {}
        self._child, self._forked = None, forked

    @property
    def has_crashed(self):
        """It ended without being told to."""
        return self._child is not None and self._child.poll() is not None

    def start(self):
        inherited = {k: v for k, v in os.environ.items() if not _is_configuration(k)}
        with self.log.open("ab") as output:
            if self._forked:
                env = inherited | self._variables
                self._child = forks.start(self._arguments, env, stdout=output, stderr=output)
                return
            # Should the run itself be killed, the launcher has the kernel interrupt the child,
            # and a frozen child is woken for that because its process group is orphaned.
            self._child = subprocess.Popen(
                [sys.executable, "-ISB", LAUNCHER, str(os.getpid()), "unchanged", *self._arguments],
                env=inherited | self._variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                process_group=0,
            )

    def freeze(self):
        self._child.send_signal(signal.SIGSTOP)

    def thaw(self):
        self._child.send_signal(signal.SIGCONT)

    def terminate(self):
        """Returns its exit status."""
        return self._end(signal.SIGTERM)

    def kill(self):
        if self._child:
            self._end(signal.SIGKILL)

    def _end(self, how):
        self._child.send_signal(how)
        status = self._child.wait(EXIT_PATIENCE_SECONDS)
        self._child = None
        return status


def _is_configuration(name):
    return name.startswith("CROSSPOLL_") or name.endswith("_API_KEY")
