"""Postgres with pgvector."""

import hashlib
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from crosspoll_cli.stack import identity, ports
from crosspoll_cli.stack.cache import Progress, cache_folder
from crosspoll_cli.stack.command import Command, Identity
from crosspoll_cli.stack.conda import conda_program
from crosspoll_cli.stack.files import write_private
from crosspoll_cli.stack.server import Site
from crosspoll_common.errors import Problem

MAJOR = "18"
SETTINGS = {
    "listen_addresses": ports.HOST,
    "unix_socket_directories": "",  # A socket's path may be only about 100 bytes long.
    "max_connections": "200",
    "shared_buffers": "64MB",
    "max_wal_size": "256MB",
    "io_method": "sync",  # The default keeps three more processes.
    "max_logical_replication_workers": "0",
    "jit": "off",
    "timezone": "UTC",
    "log_timezone": "UTC",
    "log_checkpoints": "off",
}


def postgres_server(progress: Progress) -> Path:
    # initdb hands the server's path to a shell, inside double quotes.
    if set(str(cache_folder())) & set('"$`'):
        raise Problem(
            f"Postgres cannot run from {cache_folder()}. "
            'Set CROSSPOLL_CACHE to a path without any of " $ `.'
        )
    return conda_program(
        f"postgresql=={MAJOR}.6", "postgres", alongside=("pgvector==0.8.1",), progress=progress
    )


@dataclass(frozen=True)
class Postgres:
    program: Path
    site: Site
    password: str = field(repr=False)

    @property
    def _data(self) -> Path:
        # One major version cannot read another's files. It starts afresh, and the log refills it.
        return self.site.folder / MAJOR

    def prepare(self) -> Command:
        who = identity.choose(self.program, self.site.folder)
        if not self._data.exists():
            self._create(who)
        identity.hand_over(self._data, who)
        # The supervisor has ended every earlier process; the pid in here may now be a stranger's.
        (self._data / "postmaster.pid").unlink(missing_ok=True)
        self._set_password(who)
        settings = SETTINGS | {"port": str(self.site.port), "cluster_name": self.site.tag}
        options = [f"--{name}={value}" for name, value in settings.items()]
        return Command([self.program, "-D", self._data, *options], who)

    def is_ready(self) -> bool:
        # As pg_ctl does. Trying the port would leave a complaint in the log each time.
        try:
            return (self._data / "postmaster.pid").read_bytes().split()[-1:] == [b"ready"]
        except FileNotFoundError:
            return False

    def _create(self, who: Identity) -> None:
        """Create the database aside and rename it, so that half of one is never started."""
        # The new draft comes first: Postgres keys its shared memory on the folder's inode, and an
        # interrupted initdb may still be using that of an old draft.
        draft = Path(tempfile.mkdtemp(prefix="partial-", dir=self.site.folder))
        for abandoned in set(self.site.folder.glob("partial-*")) - {draft}:
            shutil.rmtree(abandoned, ignore_errors=True)
        identity.hand_over(draft, who)
        initdb = self.program.with_name("initdb")
        options = [
            "--username=crosspoll",
            "--auth-host=scram-sha-256",
            "--auth-local=reject",
            "--encoding=UTF8",
            # Built in, so that no upgrade of the system's locales can reorder an index.
            "--locale-provider=builtin",
            "--builtin-locale=C.UTF-8",
        ]
        self._run(Command([initdb, "-D", draft, *options], who))
        self._execute("CREATE DATABASE crosspoll", draft, who)
        draft.rename(self._data)

    def _set_password(self, who: Identity) -> None:
        """Set the password if it is new, as it also is when the saved one has been deleted."""
        record = self._data / "password.sha256"
        digest = hashlib.sha256(self.password.encode()).hexdigest()
        if not record.exists() or record.read_text() != digest:
            self._execute(f"ALTER ROLE crosspoll PASSWORD '{self.password}'", self._data, who)
            write_private(record, digest)

    def _execute(self, statement: str, data: Path, who: Identity) -> None:
        options = [
            f"--cluster_name={self.site.tag}",
            "--exit_on_error=on",
            "--log_min_error_statement=panic",  # The statement may hold the password.
        ]
        command = Command([self.program, "--single", "-D", data, *options, "postgres"], who)
        self._run(command, statement + "\n")

    def _run(self, command: Command, stdin: str = "") -> None:
        if (failure := command.run(stdin)) is not None:
            raise Problem(
                f"Cannot set up Postgres in {self.site.folder}. "
                f"Put right what it reports, and start again:\n{failure}"
            )
