"""Redis, in memory only: its counters are reloaded from the projections."""

from dataclasses import dataclass, field
from pathlib import Path

from crosspoll_cli.stack import ports
from crosspoll_cli.stack.cache import Progress
from crosspoll_cli.stack.command import Command
from crosspoll_cli.stack.conda import conda_program
from crosspoll_cli.stack.files import write_private
from crosspoll_cli.stack.server import Site


def redis_server(progress: Progress) -> Path:
    return conda_program("redis-server==8.8.0", "redis-server", progress=progress)


@dataclass(frozen=True)
class Redis:
    program: Path
    site: Site
    password: str = field(repr=False)

    def prepare(self) -> Command:
        config = self.site.folder / "redis.conf"
        lines = [
            f"bind {ports.HOST}",
            f"port {self.site.port}",
            f"requirepass {self.password}",
            'save ""',
            "appendonly no",
            "hz 2",  # Housekeeping ten times a second is a tenth of what the idle stack costs.
            "set-proc-title no",  # It would overwrite the tag.
        ]
        write_private(config, "\n".join(lines) + "\n")
        return Command(
            [self.program, config, "--dir", self.site.folder, "--syslog-ident", self.site.tag]
        )

    def is_ready(self) -> bool:
        return ports.exchange(self.site.port, f"AUTH {self.password}\r\n".encode()) == b"+OK\r\n"
