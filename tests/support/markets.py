"""Stand-ins for Alpha Vantage and the SEC."""

import math
import random
import uuid
from datetime import UTC, datetime, timedelta

from crosspoll_domain_pack.markets.sessions import is_session, last_closed
from tests.support.outside import Outside, Reply

KEY = "SECRETKEY123"
SPENT = f"We have detected your API key as {KEY}, and our rate limit is 25 requests per day."
TOO_FAST = "Please spread out your requests (1 request per second, 25 requests per day)."


def wandering(days=100, *, end=None, daily=0.015, seed=1):
    """Closes of a random walk, up to the last session by default."""
    day, draw, price, closes = end or last_closed(datetime.now(UTC)), random.Random(seed), 200.0, {}
    while len(closes) < days:
        if is_session(day):
            closes[day] = round(price, 2)
            price *= math.exp(draw.gauss(0, daily))
        day -= timedelta(days=1)
    return dict(sorted(closes.items()))


class FakeMarkets(Outside):
    """`closes` is by ticker, and a quote is the last of them."""

    def __init__(self):
        super().__init__()
        self.url += f"/{uuid.uuid4().hex}"  # Answers are cached by address, and ports recur.
        self.closes = {"EXMP": wandering()}
        self.companies = {"EXMP": "Example Corp"}

    @property
    def env(self):
        return {
            "ALPHAVANTAGE_API_KEY": KEY,
            "CROSSPOLL_ALPHAVANTAGE_URL": self.url,
            "CROSSPOLL_ALPHAVANTAGE_ALLOWANCE": "unlimited",
            "CROSSPOLL_SEC_URL": self.url,
            "CROSSPOLL_SEC_CONTACT": "Tests tests@example.com",
        }

    @property
    def calls(self):
        return [(r.query["function"], r.query["symbol"]) for r in self.requests if r.query]

    def move(self, ticker, percent):
        """List a ticker whose last session moved so."""
        closes = self.closes[ticker] = wandering()
        *_, before, last = closes
        closes[last] = round(closes[before] * (1 + percent / 100), 4)

    def answer(self, request):
        if request.path.endswith("/files/company_tickers.json"):
            return self._tickers(request)
        if request.query.get("apikey") != KEY:
            return Reply({"Error Message": "the parameter apikey is invalid or missing."})
        closes = self.closes.get(request.query["symbol"])
        if request.query["function"] == "GLOBAL_QUOTE":
            return Reply({"Global Quote": _quote(closes) if closes else {}})
        if not closes:
            return Reply({"Error Message": "Invalid API call. Please retry."})
        days = {str(day): {"4. close": f"{closes[day]:.4f}"} for day in list(closes)[:-101:-1]}
        return Reply({"Meta Data": {}, "Time Series (Daily)": days})

    def _tickers(self, request):
        if "@" not in request.headers.get("User-Agent", ""):
            return Reply(b"Undeclared automated tool", 403)
        rows = enumerate(self.companies.items())
        return Reply({n: {"cik_str": n + 1, "ticker": t, "title": name} for n, (t, name) in rows})


def _quote(closes):
    *_, before, last = closes
    return {
        "05. price": f"{closes[last]:.4f}",
        "07. latest trading day": str(last),
        "08. previous close": f"{closes[before]:.4f}",
    }
