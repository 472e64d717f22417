"""The page of the watchlist and the forecasts."""

from playwright.sync_api import expect

from tests.browser.driving import press


def test_a_person_watches_a_ticker_and_is_told_what_to_set(visitor):
    visitor.go_to("Markets")
    visitor.page.get_by_label("Ticker", exact=True).fill("brk.b")
    press(visitor.page, "Watch")
    expect(visitor.row("BRK-B")).to_contain_text("No price yet")
    expect(visitor.page.get_by_text("research.outside=alphavantage")).to_be_visible()

    press(visitor.row("BRK-B"), "Remove")
    expect(visitor.row("BRK-B")).to_have_count(0)
