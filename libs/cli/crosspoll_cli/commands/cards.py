"""cards, answer and want."""

import time
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from crosspoll_cli.connection import gateway
from crosspoll_cli.output import AsJson, print_cards, print_json, say, when
from crosspoll_client import Card, Client
from crosspoll_common.errors import Problem
from crosspoll_events.cards import Answer, RejectionReason

app = typer.Typer()

SHOWN_TO_PEOPLE = 20
RESULT_PATIENCE_SECONDS = 10
CardId = Annotated[str, typer.Argument(metavar="ID", help="The card's id, or the start of it.")]


@app.command()
def cards(
    held_back: Annotated[
        bool, typer.Option("--held-back", help="Those not sent, with why.")
    ] = False,
    limit: Annotated[int | None, typer.Option(help="How many: 20, or 1000 with --json.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the cards that were sent, or held back, newest first."""
    with gateway() as client:
        found = client.cards(
            held_back=held_back, limit=limit or (None if as_json else SHOWN_TO_PEOPLE)
        )
        if as_json:
            print_json(found)
        elif found:
            print_cards(found, ZoneInfo(client.me().timezone))
        else:
            say("Nothing was held back." if held_back else "No cards yet.")


@app.command()
def answer(
    card_id: CardId,
    answer: Answer,
    reason: Annotated[RejectionReason | None, typer.Option(help="Why you dismiss it.")] = None,
    text: Annotated[
        str | None, typer.Option(help="Your note, or with edit what it should have said.")
    ] = None,
    minutes: Annotated[int | None, typer.Option(help="With later: how long from now.")] = None,
    as_json: AsJson = False,
) -> None:
    """Accept, dismiss, put off or edit a card. The first accept, dismiss or edit stands."""
    with gateway() as client:
        before = client.card(card_id)
        if before.takes_note and answer == "accept" and not (text or before.responded_at):
            raise Problem('No note was kept. Give it with --text "...", or dismiss the card.')
        card = client.answer(before.id, answer, reason=reason, text=text, minutes=minutes)
        card = _once_it_has_run(client, card)
        if as_json:
            return print_json(card)
        say(f"{card.title}: {_outcome(before, card, ZoneInfo(client.me().timezone))}")
        if text and before.takes_note and before.responded_at:
            say("The first answer stands, so this note was not kept.")
        elif card.result:
            say(card.result.report or "Its action is still running.")


@app.command()
def want(card_id: CardId, as_json: AsJson = False) -> None:
    """Say of a card that was held back: "I'd have wanted this"."""
    with gateway() as client:
        card = client.want(card_id)
    if as_json:
        return print_json(card)
    say(f"{card.title}: noted as wanted.")


def _once_it_has_run(client: Client, card: Card) -> Card:
    give_up = time.monotonic() + RESULT_PATIENCE_SECONDS
    while card.result and card.result.outcome == "running" and time.monotonic() < give_up:
        time.sleep(0.1)
        card = client.card(card.id)
    return card


def _outcome(before: Card, card: Card, zone: ZoneInfo) -> str:
    if card.snoozed_until:
        if card.snoozed_until >= card.expires_at:
            return "put off, but it is about to expire, so it will not come back."
        return f"it will come back on {when(card.snoozed_until, zone)}."
    if card.responded_at:
        return f"already {card.status}." if before.responded_at else f"{card.status}."
    if card.status == "expired":
        return "it has expired, so nothing changed."
    return "noted. It will show once the router has caught up."
