import pytest

from crosspoll_client import ClientError
from tests.support.stack import wait_for


def test_a_watched_price_that_moved_becomes_a_card_that_can_be_explained(me, outside, stack):
    outside.markets.move("DROP", -7.5)
    said = stack.run("watch", "add", "$drop", **me.env).stdout
    assert "crosspoll settings set research.outside=alphavantage" in said
    assert ("GLOBAL_QUOTE", "DROP") not in outside.markets.calls

    me.client.change_settings({"research.outside": "alphavantage"})
    [card] = wait_for(me.client.cards)
    assert card.title == "DROP fell 7.5%"
    assert me.client.why(card.id).frame.price_moves[0].quote.ticker == "DROP"

    for typed, why in (("NOPE", "knows no ticker NOPE"), ("a b", "not a ticker")):
        with pytest.raises(ClientError, match=why):
            me.client.watch(typed)
    assert me.client.watch("EXMP").quote.price == 200
    me.client.unwatch("exmp")
    [left] = me.client.watchlist().tickers
    assert (left.ticker, left.change_percent) == ("DROP", -7.5)
    assert me.client.forecasts().ranges == ()
