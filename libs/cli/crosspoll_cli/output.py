"""Printing, for programs and for people. Nothing that is printed is read as markup."""

import json
from collections.abc import Iterable, Sequence
from datetime import datetime, tzinfo
from typing import Annotated

import typer
from pydantic_core import to_jsonable_python
from rich.console import Console
from rich.panel import Panel
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from crosspoll_client import Card, Delivery

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]

SHORT_ID = 8

console = Console(markup=False, emoji=False, highlight=False)


def print_json(value: object) -> None:
    print(json.dumps(to_jsonable_python(value)), flush=True)


def say(text: str) -> None:
    console.print(text, soft_wrap=True)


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
        held_back = f"\nHeld back: {card.explanation}." if not card.delivered_at else ""
        time = when(card.delivered_at or card.timestamp, zone)
        return [
            *([card.id[:SHORT_ID], card.status] if ids else []),
            time,
            card.prediction + held_back,
        ]

    print_table([*(["id", "status"] if ids else []), "when", "card"], map(row, cards))


def print_delivery(delivery: Delivery) -> None:
    short = delivery.card_id[:SHORT_ID]
    if delivery.kind == "withdraw":
        console.print(Text(f"{short} is closed: {delivery.title}", "dim"))
        return
    basis = f"Based on {' and '.join(delivery.based_on)}. " if delivery.based_on else ""
    footer = Text(
        f"{basis}Confidence {delivery.confidence:.0%}.\n"
        f"crosspoll answer {short} {'|'.join(delivery.answers)}\ncrosspoll why {short}",
        "dim",
    )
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
