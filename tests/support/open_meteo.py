"""A stand-in for Open-Meteo. Its `url` is the value for `open_meteo_url`."""

import uuid
from datetime import UTC, datetime

from tests.support.outside import Outside, Reply


class FakeOpenMeteo(Outside):
    """Overcast, but for rain from `rain_from` to `rain_until`. `now` of None is the real time."""

    def __init__(self, now=None):
        super().__init__()
        # The connector remembers forecasts by address, and ports are used again.
        self.url += f"/{uuid.uuid4().hex}/v1/forecast"
        self.now = now
        self.rain_from = self.rain_until = None
        self.rain_code, self.mm_an_hour = 63, 2.4
        self.temperature = 8.4
        self.has_quarters = True

    def answer(self, request):
        query = request.query
        if abs(float(query["latitude"])) > 90 or query.get("timeformat") != "unixtime":
            return Reply({"error": True, "reason": "Invalid parameter"}, 400)
        body = {"utc_offset_seconds": 0}
        body["hourly"] = self._series(query["hourly"], 3600, int(query["forecast_hours"]))
        if self.has_quarters:
            count = int(query["forecast_minutely_15"])
            body["minutely_15"] = self._series(query["minutely_15"], 900, count)
        return Reply(body)

    def _series(self, variables, seconds, count):
        first = int((self.now or datetime.now(UTC)).timestamp()) // seconds * seconds
        stamps = [first + seconds * step for step in range(count)]
        fallen = [self._fallen(stamp - seconds, stamp) for stamp in stamps]
        known = {
            "precipitation": fallen,
            "weather_code": [self.rain_code if amount else 3 for amount in fallen],
            "temperature_2m": [self.temperature] * count,
        }
        return {"time": stamps} | {name: known[name] for name in variables.split(",")}

    def _fallen(self, start, end):
        if self.rain_from is None:
            return 0.0
        until = min(end, self.rain_until.timestamp()) if self.rain_until else end
        seconds = max(0, until - max(start, self.rain_from.timestamp()))
        return round(self.mm_an_hour * seconds / 3600, 1)
