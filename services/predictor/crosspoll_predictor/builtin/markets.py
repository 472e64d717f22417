"""The rule about watched prices."""

from collections.abc import Iterator

from crosspoll_events.frames import ContextFrame
from crosspoll_events.markets import day_text, price_text
from crosspoll_events.predictions import Action
from crosspoll_events.preparation import Homework
from crosspoll_events.settings import Settings
from crosspoll_predictor.candidates import Candidate


def large_move(frame: ContextFrame, _: Settings) -> Iterator[Candidate]:
    for move in frame.price_moves:
        quote, size = move.quote, f"{abs(move.quote.change_percent):.1f}%"
        went, go = ("rose", "rise") if quote.change_percent > 0 else ("fell", "fall")
        prices = f"from {price_text(quote.previous_close)} to {price_text(quote.price)}"
        caveat = " That may be a share split." if move.may_be_split else ""
        query = f"Why did the share price of ${quote.ticker} {go} on {day_text(quote.day)}?"
        homework = Homework(query=query, public=True).model_dump(mode="json", exclude_defaults=True)
        yield Candidate(
            key=f"{quote.ticker}:{quote.day}",
            topic=f"ticker:{quote.ticker}",
            not_before=move.noticed_at,
            expires_at=move.useful_until,
            title=f"{quote.ticker} {went} {size}",
            text=(
                f"{quote.ticker} {went} {size} on {quote.day:%A}, {prices}.{caveat} "
                "Want a brief on why?"
            ),
            action=Action(type="prepare", payload={"query": query, "homework": homework}),
            reasoning=(
                f"{quote.ticker} is on your watchlist, and Alpha Vantage's quote for "
                f"{day_text(quote.day)} moved by at least your finance.large_move_percent."
            ),
            based_on=("your watchlist",),
        )
