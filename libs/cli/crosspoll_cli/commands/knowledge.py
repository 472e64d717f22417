"""knowledge, and its commands."""

import math
import re
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from crosspoll_cli.connection import gateway
from crosspoll_cli.document_names import give_up_folder, named_so, the_one
from crosspoll_cli.documents import Adding
from crosspoll_cli.output import AsJson, print_json, print_table, say
from crosspoll_client.knowledge import Document
from crosspoll_common.errors import Problem
from crosspoll_common.folders import is_inside
from crosspoll_events.evidence import Evidence

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Add, search and remove what answers can cite.")
app.add_typer(group, name="knowledge")

PAGE_LENGTH = 50

Which = Annotated[str, typer.Argument(metavar="DOCUMENT", help="Its id, title, path or URL.")]


@group.command()
def add(
    locations: Annotated[list[str], typer.Argument(metavar="PATH_OR_URL...")],
    local_only: Annotated[
        bool | None,
        typer.Option("--local-only/--share", help="Keep it from hosted models, or stop doing so."),
    ] = None,
    date: Annotated[str | None, typer.Option(help="When it was written, as 2026-03-17.")] = None,
    once: Annotated[bool, typer.Option("--once", help="Do not watch a folder.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add Markdown, text, HTML or PDF: files, folders or pages. Returns once they can be found.

    A folder on a local stack stays in sync. Add anything else again when it changes.
    """
    with gateway() as client:
        report = Adding(client, _instant(date, "00:00"), local_only, once=once).add(locations)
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
        for folder in report.watched:
            say(f"Watching {folder}: new, changed and deleted files will follow.")
        for folder in report.uploaded_once:
            say(f"Uploaded {folder} once. Add it again when it changes.")
    if named := [str(failure) for failure in report.failed if failure.named]:
        raise Problem("\n".join(named))
    if not (report.documents or report.watched):
        raise Problem("Nothing was added. crosspoll reads Markdown, text, HTML and PDF.")


@group.command("list")
def list_documents(
    learned: Annotated[bool, typer.Option("--learned", help="What learning gathered.")] = False,
    page: Annotated[int, typer.Option(min=1, max=10**6, help="Of the learned ones.")] = 1,
    as_json: AsJson = False,
) -> None:
    """List your documents and notes, the newest first."""
    if learned:
        return _list_learned(page, as_json)
    if page > 1:
        raise Problem("Your own documents are listed whole. Use --page with --learned.")
    with gateway() as client:
        documents, gathered = client.documents(), client.learned_documents(limit=1).total
    if as_json:
        return print_json(documents)
    if documents:
        rows = (
            (d.id, d.kind, _dated(d), d.title + " (local only)" * d.local_only) for d in documents
        )
        print_table(["id", "kind", "date", "title"], rows)
    else:
        say("No documents yet. `crosspoll knowledge add PATH_OR_URL` adds one.")
    if gathered:
        say(f"`crosspoll knowledge list --learned` lists {_count(gathered, 'learned document')}.")


def _list_learned(page: int, as_json: bool) -> None:
    before = (page - 1) * PAGE_LENGTH
    with gateway() as client:
        learned = client.learned_documents(limit=PAGE_LENGTH, offset=before)
    if as_json:
        return print_json(learned)
    if not learned.total:
        return say("Nothing has been gathered. `crosspoll learning interests add` names what to.")
    if not learned.documents:
        raise Problem(f"The last page is {math.ceil(learned.total / PAGE_LENGTH)}. Ask for that.")
    rows = ((d.id, d.site, _freshness(d), _with_topic(d)) for d in learned.documents)
    print_table(["id", "site", "freshness", "title"], rows)
    if (last := before + len(learned.documents)) < learned.total:
        say(f"{before + 1:,} to {last:,} of {learned.total:,}. For more, add --page {page + 1}.")


@group.command()
def folders(as_json: AsJson = False) -> None:
    """List the watched folders, with their state and the files that cannot be read."""
    with gateway() as client:
        watched = client.watched_folders()
    if as_json:
        return print_json(watched)
    for folder in watched:
        facts = (
            folder.state,
            _count(folder.documents, "document"),
            f"{folder.excluded:,} removed by you" * bool(folder.excluded),
            "local only" * folder.local_only,
        )
        say(f"{folder.path}: {', '.join(filter(None, facts))}")
        for problem in folder.problems:
            say(f"  {problem}")
        for file in folder.unreadable:
            say(f"  Unreadable: {file.path}: {file.problem}")
    if not watched:
        say("No folder is watched. On a local stack, `crosspoll knowledge add FOLDER` starts that.")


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
        heading = f"{each.title} ({each.document_id}{_marks(each)})  {each.url}"
        say(f"{each.relevance:.0%}  {heading}\n{each.text}\n")
    if not found.evidence:
        say("Nothing was found.")
    for failure in found.failures:
        say(f"Note: without the {failure.source}. {failure.problem}")


@group.command()
def show(which: Which, as_json: AsJson = False) -> None:
    """Show a document as it was read."""
    with gateway() as client:
        document = client.document(the_one(client, client.documents(), which).id)
    if as_json:
        return print_json(document)
    facts = [document.url, _dated(document), "local only" * document.local_only]
    if document.origin == "learned":
        topic = document.topic and f" on {document.topic}"
        facts += f"learned{topic}", f"freshness {_freshness(document)}"
    say(f"{document.title}\n{', '.join(filter(None, facts))}\n\n{document.text}")


@group.command()
def remove(
    which: Annotated[str, typer.Argument(metavar="DOCUMENT", help="Or a folder's path.")] = "",
    learned: Annotated[bool, typer.Option("--learned", help="All that learning gathered.")] = False,
) -> None:
    """Remove a document, or a folder and its watch, and erase the text. Your files stay."""
    if learned == bool(which.strip()):
        raise Problem("Name a document or a folder, or else give --learned.")
    with gateway() as client:
        if learned:
            total = client.learned_documents(limit=1).total
            client.remove_learned_documents()
            return say(f"Removed {_count(total, 'learned document')}.")
        documents, watched = client.documents(), client.watched_folders()
        # A bare word is an id or a title first, whatever folders happen to be here.
        chosen = None if named_so(documents, which) else give_up_folder(client, watched, which)
        if chosen is None:
            chosen = [the_one(client, documents, which)]
        for document in chosen:
            client.remove_document(document.id)
        still_watched = client.watched_folders() if watched else []
    what = chosen[0].title if len(chosen) == 1 else _count(len(chosen), "document")
    say(f"Removed {what}.")
    if any(is_inside(each.url, folder.url) for each in chosen for folder in still_watched):
        say("What you remove from a watched folder stays out until you add it again.")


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


def _freshness(document: Document) -> str:
    return f"{document.freshness:.0%}{' (stale)' * document.stale}"


def _with_topic(document: Document) -> str:
    topic = "" if document.topic in ("", document.site) else f"\nTopic: {document.topic}"
    return f"{document.title}{' (local only)' * document.local_only}{topic}"


def _marks(passage: Evidence) -> str:
    return ", learned" * (not passage.is_own) + ", stale" * passage.stale


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
