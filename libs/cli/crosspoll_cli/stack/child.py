"""One server, supervised as a child process."""

import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from crosspoll_cli.stack.leftovers import end_leftovers
from crosspoll_cli.stack.log import Log
from crosspoll_cli.stack.server import Server
from crosspoll_common.errors import Problem

START_PATIENCE = 300  # Recovering a large store after a crash takes minutes on a slow disk.
STOP_PATIENCE = 20


class Child:
    def __init__(self, name: str, server: Server, log: Log) -> None:
        self.name = name
        self.log = log
        self._server = server
        self._process: subprocess.Popen[bytes] | None = None
        # Linux signals a child when the thread that started it ends, and a caller's thread may
        # end at any time. This one lasts until close().
        self._parent_thread = ThreadPoolExecutor(1, thread_name_prefix=name)

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process and self._process.poll() is None else None

    @property
    def has_died(self) -> bool:
        return self._process is not None and self._process.poll() is not None

    def launch(self) -> None:
        if self.pid is not None:
            return
        site = self._server.site
        end_leftovers(site.tag)
        try:
            site.folder.mkdir(mode=0o700, exist_ok=True)
            command = self._server.prepare()
            with self.log.open() as output:
                self._process = self._parent_thread.submit(command.spawn, output).result()
        except OSError as error:
            raise Problem(
                f"Cannot start {self.name}: {error}. "
                f"Check that {site.folder} is yours and that its disk has room."
            ) from error

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_PATIENCE
        while not self._server.is_ready():
            if self.pid is None:
                raise self._failure("stopped while starting")
            if time.monotonic() > deadline:
                self.kill()
                raise self._failure(f"was not ready after {START_PATIENCE} s")
            time.sleep(0.01)

    def stop(self) -> None:
        if self._process is None:
            return
        # On SIGTERM, Postgres would wait for its clients to leave.
        self._process.send_signal(signal.SIGINT)
        try:
            self._process.wait(STOP_PATIENCE)
        except subprocess.TimeoutExpired:
            self.kill()
        if self._process.returncode != 0:
            end_leftovers(self._server.site.tag)
        self._process = None

    def kill(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.wait()

    def close(self) -> None:
        try:
            self.stop()
        finally:
            self._parent_thread.shutdown()

    def _failure(self, what: str) -> Problem:
        return Problem(
            f"{self.name} {what}. Put right what its log reports, and start again. "
            f"The end of {self.log.path}:\n{self.log.tail()}"
        )
