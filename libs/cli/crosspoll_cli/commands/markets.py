"""watch add, list and remove; forecasts."""

from collections.abc import Sequence
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from crosspoll_cli.connection import gateway
from crosspoll_cli.output import AsJson, print_json, print_table, say, when
from crosspoll_client import Client
from crosspoll_client.markets import HorizonRecord, StatedRange, Watched
from crosspoll_events.markets import price_text

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Get a card when a share's price moves a lot.")
app.add_typer(group, name="watch")

Tickers = Annotated[list[str], typer.Argument(metavar="TICKER...", help="Such as AAPL or BRK-B.")]


@group.command()
def add(tickers: Tickers, as_json: AsJson = False) -> None:
    """Watch tickers. Each is read after every trading day."""
    with gateway() as client:
        for ticker in tickers:
            client.watch(ticker)
        _show(client, as_json)


@group.command("list")
def list_watched(as_json: AsJson = False) -> None:
    """List the tickers that you watch, with their last prices."""
    with gateway() as client:
        _show(client, as_json)


@group.command()
def remove(tickers: Tickers, as_json: AsJson = False) -> None:
    """Stop watching tickers."""
    with gateway() as client:
        for ticker in tickers:
            client.unwatch(ticker)
        _show(client, as_json)


@app.command()
def forecasts(
    ticker: Annotated[str | None, typer.Argument(help="Show this one's alone.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=1_000, help="How many ranges to list.")] = 30,
    as_json: AsJson = False,
) -> None:
    """Show the price ranges that you were given, and how many held."""
    with gateway() as client:
        found = client.forecasts(ticker=ticker, limit=limit)
    if as_json:
        return print_json(found)
    if not found.ranges:
        return say('No ranges yet. Try: crosspoll ask "What is the price forecast for AAPL?"')
    headings = ["trading days", "held", "missed", "void", "waiting", "share held"]
    print_table(headings, map(_record, found.record))
    say("")
    print_table(["ticker", "from", "for", "chance", "range", "outcome"], map(_range, found.ranges))
    say("\nA range says how far a price may move, not which way. It is not advice.")


def _show(client: Client, as_json: bool) -> None:
    watchlist = client.watchlist()
    if as_json:
        return print_json(watchlist)
    if not watchlist.tickers:
        return say("You watch no ticker. Add one with `crosspoll watch add TICKER`.")
    zone = ZoneInfo(client.me().timezone)
    rows = (_watched(each, zone) for each in watchlist.tickers)
    print_table(["ticker", "price", "change", "on", "next check"], rows)
    promise = f"A day's move of {watchlist.large_move_percent:g}% or more becomes a card."
    say(f"\n{watchlist.problem or promise}")


def _watched(watched: Watched, zone: ZoneInfo) -> Sequence[object]:
    check = when(watched.next_check_at, zone) if watched.next_check_at else ""
    notes = "\n".join(filter(None, (check, watched.problem)))
    if not (quote := watched.quote):
        return watched.ticker, "", "", "", notes
    change = f"{quote.change_percent:+.2f}%"
    return watched.ticker, price_text(quote.price), change, quote.day, notes


def _record(record: HorizonRecord) -> Sequence[object]:
    scored = record.held + record.missed
    share = f"{record.held / scored:.0%}" if scored else ""
    return record.horizon_days, record.held, record.missed, record.void, record.waiting, share


def _range(stated: StatedRange) -> Sequence[object]:
    fate = "waiting"
    if outcome := stated.outcome:
        fate = f"{outcome.verdict}: {outcome.reason or price_text(outcome.close or 0)}"
    span = f"{price_text(stated.low)} to {price_text(stated.high)}"
    return stated.ticker, stated.day, stated.until, f"{stated.probability:.0%}", span, fate
