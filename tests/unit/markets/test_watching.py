"""A watchlist's days, through the real rules of every service on the way to a card."""

from datetime import UTC, date, datetime, timedelta

import pytest

from crosspoll_cli.previewing import cards_of, send_at_once
from crosspoll_collector.rules import RULES as COLLECTOR
from crosspoll_common.simulation import Simulation
from crosspoll_common.testing import given
from crosspoll_domain_pack.markets.errands import QuoteWanted, last_published
from crosspoll_domain_pack.markets.ranges import HORIZONS, outcomes, range_for
from crosspoll_domain_pack.projection import RANGES
from crosspoll_domain_pack.rules import RULES
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.cards import CardAnswered
from crosspoll_events.markets import (
    MOST_WATCHED,
    PriceQuote,
    QuoteRead,
    RangesScored,
    RangesStated,
    TickerUnwatched,
    TickerWatched,
)
from crosspoll_events.settings_text import checked, resolve
from crosspoll_feedback.rules import RULES as FEEDBACK
from crosspoll_predictor.candidates import installed_rules
from crosspoll_predictor.rules import rules_with
from crosspoll_router.rules import RULES as ROUTER
from crosspoll_safety.rules import RULES as SAFETY
from tests.support.markets import wandering

SERVICES = (RULES, COLLECTOR, rules_with(installed_rules()), SAFETY, ROUTER, FEEDBACK)
CLOSES = wandering(200, end=date(2026, 7, 31))


def june(day, hour=12):
    """The 1st is a Monday, and prices are out at 21:00."""
    return datetime(2026, 6, day, hour, tzinfo=UTC)


def choosing(chosen=None):
    plain = checked({"research.outside": "alphavantage"} | (chosen or {}))
    return SettingsChanged(settings=resolve(plain))


def quoted(day, percent, ticker="EXMP"):
    quote = PriceQuote(ticker=ticker, day=day, price=100 + percent, previous_close=100)
    return QuoteRead(ticker=ticker, quote=quote)


class Investor(Simulation):
    """A new user, with no source. `moves` is by ticker and day of June."""

    def __init__(self, moves=None, tickers=("EXMP",), chosen=None):
        super().__init__(SERVICES, {"domain_pack": self._ask, "router": send_at_once}, june(1))
        self.moves, self.calls, self.problem, self.lag = moves or {}, [], "", timedelta(0)
        self.tell(choosing(chosen), *(TickerWatched(ticker=ticker) for ticker in tickers))

    def _ask(self, job, now):
        self.calls.append(f"{now:%d %H:%M}")
        ticker, day = job.request.ticker, last_published(now - self.lag)
        if not isinstance(job.request, QuoteWanted):
            known = {each: close for each, close in CLOSES.items() if each <= day}
            found = outcomes(job.request.ranges, known, day)
            return RangesScored(ticker=ticker, outcomes=tuple(found))
        if self.problem:
            return QuoteRead(ticker=ticker, problem=self.problem)
        return quoted(day, self.moves.get((ticker, day.day), 0.5), ticker)

    @property
    def cards(self):
        return cards_of(self)[0]

    def titles_until(self, end):
        self.run_until(end)
        return [card.title for card in self.cards]


def test_a_large_move_is_one_card_that_offers_a_brief():
    investor = Investor({("EXMP", 2): -5, ("EXMP", 3): 4.99})
    investor.run_until(june(2, 22))
    investor.tell(TickerWatched(ticker="EXMP"))  # It is read a second time.
    assert investor.titles_until(june(6)) == ["EXMP fell 5.0%"]
    [card] = investor.cards
    assert card.delivered_at == june(2, 21)
    assert card.action.type == "prepare"
    query = "Why did the share price of $EXMP fall on 2 June 2026?"
    assert card.action.payload == {"query": query, "homework": {"query": query, "public": True}}


def test_a_price_is_read_once_a_session_and_not_on_weekends_or_holidays():
    investor = Investor()
    investor.run_until(june(17))
    investor.calls.clear()
    investor.run_until(june(23))
    assert investor.calls == ["17 21:00", "18 21:00", "22 21:00"]


def test_a_failure_is_tried_three_times_more_and_then_waits_for_the_next_close():
    investor = Investor()
    investor.run_until(june(5))
    investor.calls, investor.problem = [], "Quote unavailable."
    assert investor.titles_until(june(8, 20)) == []
    assert investor.calls == ["05 21:00", "05 21:05", "06 01:05", "06 13:05"]


def test_a_close_that_is_published_late_still_makes_its_card_after_quiet_hours():
    investor = Investor({("EXMP", 2): 8})
    investor.lag = timedelta(hours=2)
    assert investor.titles_until(june(4)) == ["EXMP rose 8.0%"]
    assert june(3, 8) <= investor.cards[0].delivered_at < june(3, 9)


@pytest.mark.parametrize("off", [{"research.outside": "sec"}, {"enabled": "off"}])
def test_nothing_is_asked_until_the_person_allows_it(off):
    investor = Investor(chosen=off)
    investor.run_until(june(4))
    assert investor.calls == []
    investor.tell(choosing())
    investor.run_until(june(4, 13))
    assert len(investor.calls) == 1


def test_a_mute_silences_one_ticker_alone():
    moves = {("EXMP", 1): 9, ("EXMP", 9): 10, ("OTHR", 9): -50}
    investor = Investor(moves, ("EXMP", "OTHR"))
    investor.run_until(june(1, 22))
    never = CardAnswered(card_id=investor.cards[0].id, answer="dismiss", reason="never_again")
    investor.tell(never)
    assert investor.titles_until(june(11)) == ["EXMP rose 9.0%", "OTHR fell 50.0%"]
    assert "may be a share split" in investor.cards[1].prediction


@pytest.mark.parametrize("off", [{"rules.large_move": "off"}, {"finance.large_move_percent": "10"}])
def test_the_rule_can_be_switched_off_or_made_stricter(off):
    assert Investor({("EXMP", 1): 9}, chosen=off).titles_until(june(3)) == []


def test_removing_a_ticker_withdraws_the_card_that_waited_for_morning():
    investor = Investor({("EXMP", 1): 9}, chosen={"timezone": "Asia/Dubai"})
    investor.run_until(june(1, 22))
    investor.tell(TickerUnwatched(ticker="EXMP"))
    assert investor.titles_until(june(3)) == []
    assert len(investor.calls) == 2


def test_after_an_outage_a_move_that_a_later_close_has_overtaken_is_not_told():
    watching = given(RULES, choosing(), TickerWatched(ticker="EXMP"), now=june(2, 21))
    watching.when(quoted(date(2026, 6, 1), 9)).then_nothing()

    held = Investor({("EXMP", 1): 9}, chosen={"timezone": "Asia/Dubai"})
    held.run_until(june(1, 22))
    held.sleep_until(june(4))
    assert held.titles_until(june(4, 14)) == []
    assert held.calls[2:] == ["04 12:00"]


def test_the_watchlist_has_a_limit_whatever_is_logged():
    tickers = (TickerWatched(ticker=f"T{n}") for n in range(MOST_WATCHED + 1))
    assert len(given(RULES, *tickers, now=june(1)).state.watched) == MOST_WATCHED


def test_each_range_is_scored_when_its_day_has_closed_and_then_nothing_is_asked():
    investor = Investor(tickers=())
    known = {day: close for day, close in CLOSES.items() if day < date(2026, 6, 1)}
    ranges = tuple(range_for("EXMP", known, horizon) for horizon in HORIZONS)
    investor.tell(RangesStated(ranges=ranges), RangesStated(ranges=ranges))
    investor.run_until(june(30) + timedelta(days=60))
    assert investor.calls == ["01 21:00", "05 21:00", "29 21:00"]
    closes = [row["outcome"].close for row in investor.rows(RANGES)]
    assert closes == [CLOSES[stated.until] for stated in ranges]
