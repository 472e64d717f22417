"""Watched folders."""

from fastapi import APIRouter, HTTPException

from crosspoll_client.knowledge import NewFolder, UnreadableFile, WatchedFolder
from crosspoll_common.folders import path_in, printable
from crosspoll_gateway import documents
from crosspoll_gateway.access import Caller, Signed
from crosspoll_gateway.folders import watches
from crosspoll_gateway.folders.watches import Watch

routes = APIRouter(prefix="/knowledge/folders")

_PAUSED = "The server may no longer read its files for you. That takes an operator and local_files."


@routes.get("")
async def list_watched_folders(caller: Signed) -> list[WatchedFolder]:
    return [await _present(caller, watch) for watch in await watches.watches_of(caller)]


@routes.post("", status_code=201)
async def watch_folder(caller: Signed, new: NewFolder) -> WatchedFolder:
    """Keep the store in step with a folder on the server. It answers before any file is read."""
    if not _may_watch(caller):
        raise HTTPException(403, "You may not add this server's folders. Upload the files instead.")
    watch_id = await watches.start(caller, new.url, local_only=new.local_only)
    return await _present(caller, await _own_watch(caller, watch_id))


@routes.delete("/{watch_id}", status_code=204)
async def unwatch_folder(caller: Signed, watch_id: str) -> None:
    """Its documents stay."""
    await watches.end(caller, await _own_watch(caller, watch_id))


def _may_watch(caller: Caller) -> bool:
    return caller.operator and caller.resources.config.local_files


async def _own_watch(caller: Caller, watch_id: str) -> Watch:
    for watch in await watches.watches_of(caller):
        if watch.id == watch_id:
            return watch
    raise HTTPException(404, "There is no such watch. `crosspoll knowledge folders` lists them.")


async def _present(caller: Caller, watch: Watch) -> WatchedFolder:
    problems = watch.problems if _may_watch(caller) else (_PAUSED,)
    state = "starting" if problems is None else "troubled" if problems else "watching"
    return WatchedFolder.model_validate(
        dict(watch)
        | {
            "path": printable(watch.path),
            "state": state if _may_watch(caller) else "paused",
            "problems": problems or (),
            "documents": len(await documents.inside(caller, watch.url)),
            "unreadable": [
                UnreadableFile(path=printable(path_in(mark["url"])), problem=mark["problem"])
                for mark in await watches.left_out(caller, watch)
                if mark["url"]
            ],
        }
    )
