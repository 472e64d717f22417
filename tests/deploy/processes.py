"""Background processes that end with the tests."""

import signal
import subprocess
from pathlib import Path

from crosspoll_cli.stack.command import Command
from tests.support import forks
from tests.support.stack import wait_for

CHECKOUT = Path(__file__).parents[2]


def run(*command, **options):
    """What the command printed, on both streams if it failed."""
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        raise Failed(done.stdout + done.stderr)
    return done.stdout


class Failed(Exception):
    pass


class Processes:
    def __init__(self, folder):
        self.folder = folder
        self._running = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for name, process in reversed(self._running.items()):
            # Postgres has children and shared memory to clear up. The others can simply go.
            process.send_signal(signal.SIGINT if "postgres" in name else signal.SIGKILL)
            process.wait()

    def start(self, name, command, env=None, identity="unchanged"):
        """With `env` and nothing else, so that no setting or proxy of this machine's leaks in."""
        variables = [f"{key}={value}" for key, value in (env or {}).items()]
        with self._log(name).open("wb") as log:
            self._running[name] = Command(["env", "-i", *variables, *command], identity).spawn(log)

    def fork(self, name, arguments, env):
        """The same for `crosspoll`, but with every service imported already."""
        with self._log(name).open("wb") as log:
            command = [forks.COMMAND, *arguments]
            self._running[name] = forks.start(command, env, "/", stdout=log, stderr=log)

    def stop(self, name):
        process = self._running.pop(name)
        process.terminate()
        process.wait(60)

    def wait_for(self, condition):
        """A process that ends meanwhile fails the test."""

        def met():
            for name, process in self._running.items():
                assert process.poll() is None, f"{name}: {self._log(name).read_text()[-2000:]}"
            return condition()

        return wait_for(met, patience=180)

    def _log(self, name):
        return self.folder / f"{name}.log"
