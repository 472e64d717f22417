"""Folders that the knowledge store is kept in step with. The gateway writes these.

A folder's watch keeps its id until it ends. If the folder is watched again, that has a new one.
"""

from crosspoll_events.envelope import Event, Retention
from crosspoll_events.model import Model


class OfWatch(Model):
    watch_id: str

    @property
    def part_of(self) -> str:
        return f"watch:{self.watch_id}"


class FolderWatched(OfWatch, Event):
    """A folder on the server is to be followed. Logged again, it changes the watch's terms."""

    retention = Retention.FOREVER

    url: str
    inode: str
    """It tells the folder from the empty one that is left when a disk is unmounted."""
    local_only: bool = False


class FolderChecked(OfWatch, Event):
    """A look at the folder found other problems than the last one did, or none any more."""

    retention = Retention.FOREVER

    problems: tuple[str, ...] = ()


class FileFoundUnreadable(OfWatch, Event):
    """It is not tried again while it has this stamp."""

    retention = Retention.FOREVER

    document_id: str
    url: str
    stamp: str
    problem: str


class FileExcluded(OfWatch, Event):
    """The person removed its document, so the watch passes it over. Its name is not kept."""

    retention = Retention.FOREVER

    document_id: str
    fingerprint: str
    """A keyed hash of its content, by which it is known under another name."""


class FileCleared(OfWatch, Event):
    """It is no longer unreadable or excluded."""

    retention = Retention.FOREVER

    document_id: str


class FolderUnwatched(Event):
    """The watch has ended. Its other events are erased from the log, and then this one."""

    retention = Retention.FOREVER

    watch_id: str

    @property
    def deletes(self) -> tuple[str, ...]:
        return (f"watch:{self.watch_id}",)
