"""The installed `crosspoll` command, run as a person runs it."""

import asyncio
import json
import os
import signal
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import nats
import psutil

from crosspoll_cli.stack import saved_addresses
from crosspoll_client import Client
from tests.support import forks
from tests.support.forks import COMMAND


def wait_for(condition, patience=60):
    """Wait for something true, and return it. The limit only keeps a failing test from hanging."""
    give_up = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.05)
    return result


class Running:
    """A command that does not end by itself, and the lines that it has printed."""

    def __init__(self, arguments, env, cwd=None):
        ours, theirs = os.pipe()
        with os.fdopen(theirs, "wb") as output:
            self.process = forks.start(arguments, env, cwd, stdout=output, stderr=output)
        self.lines = []
        self._reading = threading.Thread(target=self._read, args=(ours,), daemon=True)
        self._reading.start()

    def _read(self, pipe):
        with os.fdopen(pipe) as output:
            for line in output:
                self.lines.append(line.rstrip("\n"))

    def wait_for_line(self, text, patience=300):
        def found():
            assert self._reading.is_alive() or any(text in line for line in self.lines), self.lines
            return next((line for line in self.lines if text in line), None)

        return wait_for(found, patience)

    def json(self):
        return [json.loads(line) for line in list(self.lines)]

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        code = self.process.wait(60)
        self._reading.join(5)
        return code


class Stack:
    """`crosspoll up` in a folder of its own."""

    def __init__(self, folder, *options, command=COMMAND, **variables):
        self.folder, self._options, self._command = Path(folder), options, command
        self.env = (
            os.environ | {"CROSSPOLL_DATA": str(folder), "TZ": "UTC", "COLUMNS": "200"} | variables
        )
        self.up = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def start(self):
        port = self.url.rpartition(":")[2] if self.up else "0"
        self.up = self.spawn("up", "--port", port, *self._options)
        try:
            self.url = self.up.wait_for_line("ready http").split()[1]
        except BaseException:
            self.stop()
            raise
        return self

    def stop(self):
        return self.up.stop()

    def kill(self):
        """SIGKILL for the command and every process under it."""
        parent = psutil.Process(self.up.process.pid)
        processes = [parent, *parent.children(recursive=True)]
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.up.process.wait()

    def client(self, token=None):
        return Client(self.url, token or (self.folder / "owner.token").read_text())

    def run(self, *arguments, check=True, **variables):
        done = forks.run([self._command, *arguments], self.env | variables, self.folder.parent)
        assert "Traceback" not in done.stderr, done.stderr
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    def json(self, *arguments, **variables):
        return json.loads(self.run(*arguments, "--json", **variables).stdout)

    def spawn(self, *arguments, **variables):
        return Running(
            [self._command, *map(str, arguments)], self.env | variables, self.folder.parent
        )

    @contextmanager
    def listening(self, *options, **variables):
        listener = self.spawn("listen", "--json", *options, **variables)
        try:
            yield listener
        finally:
            listener.stop()

    def events(self, *types, **selection):
        with self.client() as client:
            return list(client.stream("GET", "/events", params={"type": list(types)} | selection))

    def published(self):
        """Every message on the delivery stream, with the repeats that a client would drop."""

        async def read():
            client = await nats.connect(saved_addresses(self.folder).nats_url)
            jetstream = client.jetstream()
            last = (await jetstream.stream_info("DELIVERY")).state.last_seq
            messages = [await jetstream.get_msg("DELIVERY", seq) for seq in range(1, last + 1)]
            await client.close()
            return [json.loads(message.data) for message in messages]

        return asyncio.run(read())
