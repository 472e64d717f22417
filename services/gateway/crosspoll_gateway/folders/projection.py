"""The watched folders, and the files that each watch leaves out."""

from collections.abc import Iterator

from crosspoll_common.projection import Change, Table
from crosspoll_events.envelope import Envelope, Event, Retention
from crosspoll_events.folders import (
    FileCleared,
    FileExcluded,
    FileFoundUnreadable,
    FolderChecked,
    FolderUnwatched,
    FolderWatched,
)

WATCHES = Table("watches", ("url", "inode", "local_only", "problems"), Retention.FOREVER)
LEFT_OUT = Table(
    "left_out",
    ("watch_id", "document_id", "fingerprint", "url", "stamp", "problem"),
    Retention.FOREVER,
)
CONSUMES: set[type[Event]] = {
    FileCleared,
    FileExcluded,
    FileFoundUnreadable,
    FolderChecked,
    FolderUnwatched,
    FolderWatched,
}


def project(event: Envelope) -> Iterator[Change]:
    match data := event.data:
        case FolderWatched():
            yield WATCHES.put(
                data.watch_id, url=data.url, inode=data.inode, local_only=data.local_only
            )
        case FolderChecked():
            yield WATCHES.patch(data.watch_id, problems=data.problems)
        case FileFoundUnreadable() | FileExcluded():
            yield LEFT_OUT.put(f"{data.watch_id}/{data.document_id}", **dict(data))
        case FileCleared():
            yield LEFT_OUT.delete(f"{data.watch_id}/{data.document_id}")
        case FolderUnwatched():
            yield WATCHES.delete(data.watch_id)
            yield LEFT_OUT.delete(data.watch_id)
