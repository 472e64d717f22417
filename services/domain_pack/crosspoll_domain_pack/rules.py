"""Reads each watched price after each close, tells of large moves, and has ranges scored."""

from collections.abc import Iterator
from datetime import date, datetime

from pydantic import BaseModel, Field

from crosspoll_common.rules import Job, Rules, State, Timer
from crosspoll_domain_pack import projection
from crosspoll_domain_pack.markets.errands import (
    Errand,
    QuoteWanted,
    ScoresWanted,
    last_published,
    published_at,
)
from crosspoll_domain_pack.markets.ranges import looks_like_split
from crosspoll_domain_pack.markets.sessions import closes_at, session_after
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.envelope import Envelope, Event, Retention
from crosspoll_events.markets import (
    MOST_WATCHED,
    PriceMove,
    PriceMoved,
    PriceQuote,
    PriceRange,
    PricesCameDue,
    QuoteRead,
    RangesScored,
    RangesStated,
    TickerUnwatched,
    TickerWatched,
)
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.settings import DEFAULT_SETTINGS


class Watch(BaseModel):
    errand: Errand
    quote: PriceQuote | None = None
    """The last good one."""
    checked_at: datetime | None = None
    problem: str = ""
    is_unknown: bool = False


class Unscored(BaseModel):
    errand: Errand
    ranges: dict[str, PriceRange] = Field(default_factory=dict)

    @property
    def first_day(self) -> date:
        return min(stated.until for stated in self.ranges.values())


class DomainPackState(State):
    may_ask: bool = False
    large_move_percent: float = DEFAULT_SETTINGS.finance.large_move_percent
    watched: dict[str, Watch] = Field(default_factory=dict)
    told: dict[str, date] = Field(default_factory=dict)
    """The day of each ticker's last large move."""
    unscored: dict[str, Unscored] = Field(default_factory=dict)
    """By ticker, since one call scores them all."""

    def idle_errands(self) -> list[Errand]:
        owners: list[Watch | Unscored] = [*self.watched.values(), *self.unscored.values()]
        return [each.errand for each in owners if not each.errand.asked]


def evolve(state: DomainPackState, event: Envelope) -> None:
    match data := event.data:
        case SettingsChanged(settings=settings):
            state.may_ask = settings.enabled and "alphavantage" in settings.research.outside
            state.large_move_percent = settings.finance.large_move_percent
        case TickerWatched() if watch := state.watched.get(data.ticker):
            watch.errand.due, watch.checked_at = event.time, None
        case TickerWatched() if len(state.watched) < MOST_WATCHED:
            state.watched[data.ticker] = Watch(errand=Errand(due=event.time))
        case TickerUnwatched():
            state.watched.pop(data.ticker, None)
        case PricesCameDue():
            for errand in state.idle_errands():
                if errand.due <= event.time:
                    errand.asked = event.origin
        case QuoteRead() if data.ticker in state.watched:
            _take_quote(state.watched[data.ticker], data, event.time)
        case PriceMoved(move=move):
            state.told[move.quote.ticker] = move.quote.day
        case RangesStated():
            for stated in data.ranges:
                _await_outcome(state, stated)
        case RangesScored() if data.ticker in state.unscored:
            _take_scores(state, data, event.time)


def decide(state: DomainPackState, event: Envelope, now: datetime) -> Iterator[Event]:
    if not (isinstance(read := event.data, QuoteRead) and (quote := read.quote)):
        return
    superseded_at = closes_at(session_after(quote.day))
    is_large = abs(quote.change_percent) >= state.large_move_percent
    is_news = now < superseded_at and quote.day > state.told.get(quote.ticker, date.min)
    if is_large and is_news and quote.ticker in state.watched:
        yield PriceMoved(
            move=PriceMove(
                quote=quote,
                may_be_split=looks_like_split(quote.previous_close, quote.price),
                noticed_at=now,
                useful_until=superseded_at,
            )
        )


def due(state: DomainPackState) -> datetime | None:
    return min((errand.due for errand in state.idle_errands() if state.may_ask), default=None)


def jobs(state: DomainPackState) -> Iterator[Job]:
    if not state.may_ask:
        return
    for ticker, watch in state.watched.items():
        if origin := watch.errand.asked:
            yield Job(f"{origin.id}/quote/{ticker}", origin, QuoteWanted(ticker=ticker))
    for ticker, unscored in state.unscored.items():
        if origin := unscored.errand.asked:
            wanted = ScoresWanted(ticker=ticker, ranges=tuple(unscored.ranges.values()))
            yield Job(f"{origin.id}/scores/{ticker}", origin, wanted)


def forget(state: DomainPackState, expired: HistoryExpired) -> None:
    state.told = {
        ticker: day
        for ticker, day in state.told.items()
        if not expired.covers(Retention.CONTEXT, closes_at(session_after(day)))
    }
    for ticker, unscored in list(state.unscored.items()):
        unscored.ranges = {
            key: stated
            for key, stated in unscored.ranges.items()
            if not expired.covers(Retention.FEEDBACK, published_at(stated.until))
        }
        if not unscored.ranges:
            del state.unscored[ticker]


def _take_quote(watch: Watch, read: QuoteRead, now: datetime) -> None:
    watch.quote, watch.checked_at = read.quote or watch.quote, now
    watch.problem, watch.is_unknown = read.problem, read.is_unknown
    if read.is_unknown or (read.quote and read.quote.day >= last_published(now)):
        watch.errand.rest(now)
    else:
        watch.errand.retry(now, was_answered=not read.problem)


def _await_outcome(state: DomainPackState, stated: PriceRange) -> None:
    known_at = published_at(stated.until)
    unscored = state.unscored.setdefault(stated.ticker, Unscored(errand=Errand(due=known_at)))
    unscored.ranges[stated.id] = stated
    unscored.errand.due = min(unscored.errand.due, known_at)


def _take_scores(state: DomainPackState, scored: RangesScored, now: datetime) -> None:
    unscored = state.unscored[scored.ticker]
    for outcome in scored.outcomes:
        unscored.ranges.pop(outcome.range_id, None)
    if not unscored.ranges:
        del state.unscored[scored.ticker]
    elif (known_at := published_at(unscored.first_day)) > now:
        unscored.errand = Errand(due=known_at)
    else:
        unscored.errand.retry(now, was_answered=not scored.problem)


RULES = Rules(
    name="domain_pack",
    state=DomainPackState,
    consumes={
        PricesCameDue,
        QuoteRead,
        RangesScored,
        RangesStated,
        SettingsChanged,
        TickerUnwatched,
        TickerWatched,
    },
    emits={PriceMoved},
    evolve=evolve,
    decide=decide,
    timer=Timer(PricesCameDue, due),
    jobs=jobs,
    forget=forget,
    tables=(projection.RANGES,),
    project=projection.project,
)
