"""Printing, for programs and for people. Nothing that is printed is read as markup."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, tzinfo
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Annotated

import typer
from pydantic_core import to_jsonable_python
from rich.console import Console
from rich.panel import Panel
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from crosspoll_client import Card, Delivery
from crosspoll_common.errors import Problem

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]

SHORT_ID = 8

console = Console(markup=False, emoji=False, highlight=False)


def print_json(value: object) -> None:
    print(json.dumps(to_jsonable_python(value)), flush=True)


def say(text: str) -> None:
    console.print(text, soft_wrap=True)


@contextmanager
def saving(path: Path) -> Iterator[IO[bytes]]:
    """A file that only its owner can read. It replaces what is there only once it is whole."""
    try:
        if path.exists() and not path.is_file():  # A pipe or a device; a folder fails here.
            with path.open("wb") as device:
                yield device
            return
        real = path.resolve()  # A link, such as /dev/stdout, must not itself be replaced.
        with NamedTemporaryFile(dir=real.parent, prefix=f"{real.name}.", delete=False) as draft:
            try:
                yield draft.file
                draft.flush()
                os.fsync(draft.fileno())
                Path(draft.name).replace(real)
            finally:
                Path(draft.name).unlink(missing_ok=True)
    except OSError as error:
        raise Problem(f"{path} cannot be written: {error.strerror}.") from None


def progress_bar() -> Progress:
    """On standard error, and only in a terminal."""
    errors = Console(stderr=True)
    return Progress(console=errors, transient=True, disable=not errors.is_terminal)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """The last column takes the room that the others leave."""
    table = Table(box=None, header_style="dim", pad_edge=False)
    for heading in headings:
        table.add_column(heading, no_wrap=heading != headings[-1], overflow="fold")
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    console.print(table)


def when(instant: datetime, zone: tzinfo | None) -> str:
    return f"{instant.astimezone(zone):%a %d %b %H:%M}"


def print_cards(cards: Sequence[Card], zone: tzinfo, *, ids: bool = True) -> None:
    def row(card: Card) -> list[str]:
        time = when(card.delivered_at or card.timestamp, zone)
        text = "\n".join(filter(None, (card.prediction, _fate(card, live=ids))))
        return [*([card.id[:SHORT_ID], card.status] if ids else []), time, text]

    print_table([*(["id", "status"] if ids else []), "when", "card"], map(row, cards))


def _fate(card: Card, *, live: bool) -> str:
    if not card.delivered_at:
        return f"Held back: {card.explanation}."
    if live and not (card.received_at or card.seen_at or card.responded_at):
        return f"It has reached no device. {card.push_problem or ''}".rstrip()
    return card.result.report if card.result else ""


def print_delivery(delivery: Delivery) -> None:
    short = delivery.card_id[:SHORT_ID]
    if delivery.kind == "withdraw":
        console.print(Text(f"{short} is closed: {delivery.title}", "dim"))
        return
    basis = f"Based on {' and '.join(delivery.based_on)}. " if delivery.based_on else ""
    commands = [f"answer {short} {'|'.join(delivery.answers)}", f"why {short}"]
    if delivery.takes_note:
        commands[:1] = f'answer {short} accept --text "Your note"', f"answer {short} dismiss|later"
    if delivery.case_id:
        commands.insert(0, f"case show {delivery.case_id[:SHORT_ID]}")
    # A brief's confidence is in its evidence, and the card's only says that it was asked for.
    confidence = "" if delivery.case_id else f"Confidence {delivery.confidence:.0%}."
    lines = [f"{basis}{confidence}", *(f"crosspoll {command}" for command in commands)]
    footer = Text("\n".join(lines), "dim")
    heading = Text(
        f"Updated: {delivery.title}" if delivery.kind == "update" else delivery.title, "bold"
    )
    border = "dim" if delivery.tier == "subtle_suggestion" else "cyan"
    body = Text.assemble(delivery.body, "\n\n", footer)
    console.print(
        Panel(
            body,
            title=heading,
            title_align="left",
            border_style=border,
            width=min(console.width, 88),
        )
    )
    if delivery.kind == "card" and delivery.tier != "subtle_suggestion":
        console.bell()
