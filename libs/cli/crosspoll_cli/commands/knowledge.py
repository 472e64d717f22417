"""knowledge, and its commands."""

import re
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from crosspoll_cli.connection import gateway
from crosspoll_cli.documents import Adding, path_of
from crosspoll_cli.output import AsJson, print_json, print_table, say
from crosspoll_client import Client
from crosspoll_client.knowledge import Document
from crosspoll_common.errors import Problem

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Add, search and remove what answers can cite.")
app.add_typer(group, name="knowledge")

Which = Annotated[str, typer.Argument(metavar="DOCUMENT", help="Its id, title, path or URL.")]


@group.command()
def add(
    locations: Annotated[list[str], typer.Argument(metavar="PATH_OR_URL...")],
    local_only: Annotated[
        bool | None,
        typer.Option("--local-only/--share", help="Keep it from hosted models, or stop doing so."),
    ] = None,
    date: Annotated[str | None, typer.Option(help="When it was written, as 2026-03-17.")] = None,
    as_json: AsJson = False,
) -> None:
    """Add Markdown, text, HTML or PDF: files, folders or pages. Returns once they can be found.

    Add one again when it changes.
    """
    with gateway() as client:
        report = Adding(client, _instant(date, "00:00"), local_only).add(locations)
    if as_json:
        print_json(report)
    elif len(report.documents) == 1:
        [only] = report.documents
        verb = "Already held:" if only.outcome == "unchanged" else only.outcome.capitalize()
        say(f"{verb} {only.title} ({only.id}), {_count(only.passages, 'passage')}.")
    elif outcomes := Counter(document.outcome for document in report.documents):
        counts = ", ".join(f"{number} {outcome}" for outcome, number in sorted(outcomes.items()))
        say(f"{_count(len(report.documents), 'document')}: {counts}.")
    if not as_json:
        for document in report.documents:
            for warning in document.warnings:
                say(f"Note: {document.title}: {warning}")
        if kinds := Counter(Path(name).suffix.lower() or "no ending" for name in report.skipped):
            common = ", ".join(kind for kind, _ in kinds.most_common(5))
            say(f"Skipped {_count(len(report.skipped), 'file')} of other kinds ({common}).")
        for failure in report.failed:
            if not failure.named:
                say(f"Left out: {failure}")
    if named := [str(failure) for failure in report.failed if failure.named]:
        raise Problem("\n".join(named))
    if not report.documents:
        raise Problem("Nothing was added. crosspoll reads Markdown, text, HTML and PDF.")


@group.command("list")
def list_documents(as_json: AsJson = False) -> None:
    """List the documents and notes, the newest first."""
    with gateway() as client:
        documents = client.documents()
    if as_json:
        print_json(documents)
    elif documents:
        rows = (
            (d.id, d.kind, _dated(d), d.title + " (local only)" * d.local_only) for d in documents
        )
        print_table(["id", "kind", "date", "title"], rows)
    else:
        say("No documents yet. `crosspoll knowledge add PATH_OR_URL` adds one.")


@group.command()
def search(
    words: Annotated[list[str], typer.Argument(metavar="QUERY")],
    limit: Annotated[int, typer.Option(min=1, max=40, help="How many passages.")] = 5,
    as_of: Annotated[str | None, typer.Option(help="Nothing from after this date.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show the passages that best match, by words and by meaning."""
    with gateway() as client:
        until = _instant(as_of, "23:59:59")
        found = client.search_knowledge(" ".join(words), as_of=until, limit=limit)
    if as_json:
        return print_json(found)
    for each in found.evidence:
        say(f"{each.relevance:.0%}  {each.title} ({each.document_id})  {each.url}\n{each.text}\n")
    if not found.evidence:
        say("Nothing was found.")
    for failure in found.failures:
        say(f"Note: without the {failure.source}. {failure.problem}")


@group.command()
def show(which: Which, as_json: AsJson = False) -> None:
    """Show a document as it was read."""
    with gateway() as client:
        document = client.document(_one(client.documents(), which).id)
    if as_json:
        return print_json(document)
    facts = (document.url, _dated(document), "local only" * document.local_only)
    say(f"{document.title}\n{', '.join(filter(None, facts))}\n\n{document.text}")


@group.command()
def remove(
    which: Annotated[str, typer.Argument(metavar="DOCUMENT", help="Or a folder's path.")],
) -> None:
    """Remove a document, or all from a folder, and erase the text. Your files are left alone."""
    with gateway() as client:
        documents = _chosen(client, which)
        for document in documents:
            client.remove_document(document.id)
    what = documents[0].title if len(documents) == 1 else _count(len(documents), "document")
    say(f"Removed {what}.")


def _chosen(client: Client, which: str) -> list[Document]:
    documents = client.documents()
    # A bare word is an id or a title first, whatever folders happen to be here.
    if which.strip() and not _named(documents, which):
        folder = f"{path_of(which).as_uri().rstrip('/')}/"
        if inside := [each for each in documents if each.url.startswith(folder)]:
            return inside
    return [_one(documents, which)]


def _one(documents: list[Document], which: str) -> Document:
    match _named(documents, which):
        case [document]:
            return document
        case []:
            raise Problem(f"There is no document {which!r}. `crosspoll knowledge list` shows them.")
    raise Problem(f"Several are named {which!r}. Give the id from `crosspoll knowledge list`.")


def _named(documents: list[Document], which: str) -> list[Document]:
    names = {which.partition("#")[0], path_of(which).as_uri()} - {""}
    exactly = [each for each in documents if names & {each.id, each.url}]
    return exactly or [each for each in documents if each.title.casefold() == which.casefold()]


def _instant(text: str | None, time_of_day: str) -> datetime | None:
    if text is None:
        return None
    try:
        is_day = re.fullmatch(r"\d{4}-\d\d-\d\d", text)
        instant = datetime.fromisoformat(f"{text}T{time_of_day}" if is_day else text)
    except ValueError:
        raise Problem(f"{text!r} is not a date. Write it as 2026-03-17.") from None
    return instant.replace(tzinfo=instant.tzinfo or UTC)


def _dated(document: Document) -> str:
    if document.published_at:
        return document.published_at.date().isoformat()
    return f"added {document.held_since.astimezone().date()}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
