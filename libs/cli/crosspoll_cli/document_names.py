"""Which documents a person means by an id, a title, a path or a URL."""

from crosspoll_cli.documents import path_of
from crosspoll_cli.output import say
from crosspoll_client import Client
from crosspoll_client.knowledge import Document, WatchedFolder
from crosspoll_common.errors import Problem
from crosspoll_common.folders import is_inside, printable


def give_up_folder(
    client: Client, watched: list[WatchedFolder], which: str
) -> list[Document] | None:
    """Ends its watches, and returns its documents. None if nothing is known of such a folder."""
    url = path_of(which).as_uri()
    ended = [folder for folder in watched if is_inside(f"{folder.url}/", url)]
    for folder in ended:
        client.unwatch_folder(folder.id)
        say(f"Stopped watching {folder.path}.")
    inside = [each for each in client.documents() if is_inside(each.url, url)]
    return inside if inside or ended else None


def the_one(client: Client, own: list[Document], which: str) -> Document:
    name = printable(which)
    match named_so(own, which) or client.learned_documents(limit=2, named=name).documents:
        case [document]:
            return document
        case []:
            raise Problem(f"There is no document {which!r}. `crosspoll knowledge list` shows them.")
    raise Problem(f"Several are named {which!r}. Give the id from `crosspoll knowledge list`.")


def named_so(documents: list[Document], which: str) -> list[Document]:
    names = {which.partition("#")[0], path_of(which).as_uri()} - {""}
    exactly = [each for each in documents if names & {each.id, each.url}]
    return exactly or [each for each in documents if each.title.casefold() == which.casefold()]
