"""Runs containers as plain processes.

Each has a loopback address and a folder of its own. Hosts and mount paths are rewritten to those,
and nothing else is: the commands, ports, variables and files are the manifests'.
"""

import random
import re
import shlex
import socket
import sys
from pathlib import Path

import httpx

from crosspoll_cli.stack import identity, nats_server
from crosspoll_cli.stack.cache import silent
from crosspoll_cli.stack.command import Command
from crosspoll_cli.stack.postgres import postgres_server
from crosspoll_cli.stack.redis import redis_server
from tests.deploy.processes import Failed, run

ITSELF = ("0.0.0.0", "127.0.0.1", "localhost")


class Machine:
    def __init__(self, processes, containers, *, forking=False):
        self.processes, self.containers, self._forking = processes, containers, forking
        network = "127.{}.{}".format(*random.SystemRandom().sample(range(1, 255), 2))
        self._addresses = {c.name: f"{network}.{n}" for n, c in enumerate(containers, 1)}
        programs = (Path(sys.executable), nats_server(), redis_server(silent))
        self._path = ":".join(str(each.parent) for each in (*programs, postgres_server(silent)))

    def having_role(self, role):
        return [container for container in self.containers if container.role == role]

    def address(self, container):
        return self._addresses[container.name]

    def get(self, container, port, path):
        url = f"http://{self.address(container)}:{port}{path}"
        return httpx.get(url, trust_env=False, verify=False, timeout=30)

    def root(self, container):
        return self.processes.folder / container.name

    def start(self, container):
        root = self.root(container)
        for path, files in container.mounts.items():
            folder = root / path.lstrip("/")
            folder.mkdir(parents=True, exist_ok=True)
            for name, text in files.items():
                (folder / name).write_text(self._rewrite(container, text))
        env = {name: self._rewrite(container, text) for name, text in container.env.items()}
        env |= {"PATH": self._path, "HOME": str(root / "home")}
        command = [self._rewrite(container, word) for word in container.command]
        if self._forking and command[0] == "crosspoll":
            return self.processes.fork(container.name, command[1:], env)
        who = "unchanged"
        if container.role == "postgres":
            who = self._initialise_postgres(container)
            command += ["-D", root / "data", "-h", self.address(container), "-k", ""]
        self.processes.start(container.name, command, env, who)

    def wait_for_probes(self):
        """A service may give up on a NATS that is still electing. A kubelet would restart it."""
        waiting = [(each, probe) for each in self.containers for probe in each.probes]

        def all_passed():
            while waiting and self.passes(*waiting[0]):
                del waiting[0]
            return not waiting

        self.processes.wait_for(all_passed)

    def passes(self, container, probe):
        try:
            if isinstance(probe, list):
                run(*(self._rewrite(container, word) for word in probe), env={"PATH": self._path})
            elif (url := httpx.URL(probe)).scheme == "tcp":
                socket.create_connection((self.address(container), url.port)).close()
            else:
                self.get(container, url.port, url.raw_path.decode()).raise_for_status()
        except (Failed, OSError, httpx.HTTPError):
            return False
        return True

    def _rewrite(self, container, text):
        own = dict.fromkeys(ITSELF, self.address(container))
        own |= {path: f"{self.root(container)}{path}" for path in container.mounts}
        hosts = {host: self.address(each) for each in self.containers for host in each.hostnames}
        whole = "|".join(map(re.escape, own))
        text = re.sub(rf"(?<![\w.])({whole})\b", lambda found: own[found[1]], text)
        # A host that no container has is a KeyError here, and is never looked up.
        host = r'(?<=@)[a-z][\w.-]*(?=:\d)|(?<=")[a-z][\w.-]*(?=:\d+")'
        return re.sub(host, lambda found: hosts[found[0]], text)

    def _initialise_postgres(self, container):
        """In place of the image's entry point. Returns the identity to run it as."""
        program, root, env = postgres_server(silent), self.root(container), container.env
        who = identity.choose(program, root)
        (root / "password").write_text(env["POSTGRES_PASSWORD"])
        (root / "data").mkdir()
        identity.hand_over(root / "data", who)
        options = [
            *(f"--username={env['POSTGRES_USER']}", f"--pwfile={root / 'password'}"),
            *("--auth=scram-sha-256", "--no-sync", *shlex.split(env["POSTGRES_INITDB_ARGS"])),
        ]
        failure = Command([program.with_name("initdb"), root / "data", *options], who).run()
        assert failure is None, failure
        return who
