"""What `restore` and `events import` share: finding stopped servers, and showing progress."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import nats.errors

from crosspoll_cli.connection import is_remote
from crosspoll_cli.folder import Folder
from crosspoll_cli.loading.archive import Archive
from crosspoll_cli.loading.loader import load
from crosspoll_cli.local import local_config, local_stack
from crosspoll_cli.output import progress_bar, say
from crosspoll_common.config import Config
from crosspoll_common.errors import Problem
from crosspoll_common.logs import configure_logs
from crosspoll_common.tombstone_file import Tombstone, keep_tombstones, read_tombstones


def load_archive(
    archive: Archive,
    folder: Folder,
    config: Config,
    *,
    replace: bool,
    tombstones: Sequence[Tombstone] = (),
    on_emptied: Callable[[], None] = lambda: None,
) -> None:
    if is_remote():
        raise Problem(
            "This works on the servers themselves, with every service stopped. "
            "Unset CROSSPOLL_URL, and run it where the services' own configuration is set."
        )
    configure_logs("error")
    known = [*tombstones, *read_tombstones(folder.tombstones)]
    known += read_tombstones(config.tombstones_file) if config.tombstones_file else []
    with _servers(folder, config) as config, progress_bar() as bar:
        task = bar.add_task("Loading", total=len(archive.sequences))
        try:
            known = asyncio.run(
                load(
                    archive,
                    config,
                    known,
                    replace=replace,
                    on_emptied=on_emptied,
                    advance=lambda n: bar.advance(task, n),
                )
            )
        except (OSError, nats.errors.Error) as error:
            raise Problem(f"A server failed ({error!r}). Run this again once it is up.") from None
    if folder.secret_key.exists():
        keep_tombstones(folder.tombstones, known)
    if archive.left_out:
        say(f"Left out, because they were erased: {', '.join(sorted(archive.left_out))}.")
    say(
        f"Loaded {len(archive.sequences):,} events. At its next start crosspoll rebuilds from them."
    )


@contextmanager
def _servers(folder: Folder, config: Config) -> Iterator[Config]:
    if config.nats_url and config.postgres_url and config.redis_url and config.secret_key:
        yield config
    else:
        with local_stack(folder, config) as stack:
            yield local_config(folder, config, stack.addresses)
