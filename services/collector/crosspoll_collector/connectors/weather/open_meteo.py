"""Open-Meteo's request and answer."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import zip_longest
from typing import Annotated

import httpx
from pydantic import BaseModel, Field, ValidationError

from crosspoll_collector.readers.text import quoted
from crosspoll_common.errors import Problem
from crosspoll_events.observations import Forecast, GeoPoint, WeatherStep

CREDIT = "Weather data by Open-Meteo.com (CC BY 4.0)"
HOURS = 12
QUARTER = timedelta(minutes=15)
CONDITIONS = {
    0: "clear",
    1: "mainly clear",
    2: "partly cloudy",
    3: "overcast",
    45: "fog",
    48: "freezing fog",
    51: "light drizzle",
    53: "drizzle",
    55: "heavy drizzle",
    56: "light freezing drizzle",
    57: "freezing drizzle",
    61: "light rain",
    63: "rain",
    65: "heavy rain",
    66: "light freezing rain",
    67: "freezing rain",
    71: "light snow",
    73: "snow",
    75: "heavy snow",
    77: "snow grains",
    80: "light rain showers",
    81: "rain showers",
    82: "heavy rain showers",
    85: "snow showers",
    86: "heavy snow showers",
    95: "thunderstorm",
    96: "thunderstorm with hail",
    99: "thunderstorm with heavy hail",
}
_VARIABLES = "temperature_2m,precipitation,weather_code"


class _Series(BaseModel, allow_inf_nan=False):
    time: list[Annotated[int, Field(ge=0, lt=2**33)]] = Field(default=[], max_length=500)
    temperature_2m: list[float | None] = []
    precipitation: list[float | None] = []
    weather_code: list[int | None] = []


class _Answer(BaseModel):
    minutely_15: _Series | None = None
    hourly: _Series | None = None
    reason: str = ""


async def fetch_forecast(client: httpx.AsyncClient, url: str, place: GeoPoint) -> Forecast:
    query: dict[str, str | int] = {
        "latitude": f"{place.lat:.1f}",
        "longitude": f"{place.lng:.1f}",
        "minutely_15": _VARIABLES,
        "hourly": _VARIABLES,
        # One more of each, since the first stamp closes an interval that has passed.
        "forecast_minutely_15": 4 * HOURS + 1,
        "forecast_hours": HOURS + 1,
        "timeformat": "unixtime",
    }
    # Merged, so that a commercial key in the configured address is kept.
    response = await client.get(httpx.URL(url).copy_merge_params(query))
    status = response.status_code
    if status == 200:
        return forecast_in(response.content)
    if status == 400:
        reason = _answer(response.content).reason
        why = f": {quoted(reason)}" if reason and not httpx.URL(url).query else ""
        raise Problem(f"Open-Meteo refused the request{why}. Check CROSSPOLL_OPEN_METEO_URL.")
    if status == 429:
        raise Problem(
            "Open-Meteo says it is asked too often from this address. "
            "Try again later, or raise collection.weather_interval_sec."
        )
    raise Problem(f"Open-Meteo did not send the forecast (HTTP {status}). Try again later.")


def forecast_in(content: bytes) -> Forecast:
    answer = _answer(content)
    steps: dict[datetime, WeatherStep] = {}
    for series, quarters in ((answer.hourly, 4), (answer.minutely_15, 1)):
        for end, code, degrees, millimetres in _quarters(series or _Series(), quarters):
            coarser = steps.get(end)
            if millimetres is None and (coarser or code is None):
                continue
            unnamed = coarser.condition if coarser else "rain" if millimetres else "dry"
            steps[end] = WeatherStep(
                start=end - QUARTER,
                end=end,
                condition=unnamed if code is None else CONDITIONS.get(code, unnamed),
                temperature_celsius=(
                    coarser.temperature_celsius if coarser and degrees is None else degrees
                ),
                precipitation_mm=max(0, millimetres or 0) / quarters,
            )
    if not steps:
        raise Problem("Open-Meteo's answer holds no forecast. Try again later.")
    return Forecast(steps=tuple(steps[end] for end in sorted(steps)), credit=CREDIT)


def _quarters(
    series: _Series, quarters: int
) -> Iterator[tuple[datetime, int | None, float | None, float | None]]:
    """A stamp's amount, and the code that is derived from it, are of the interval before it."""
    columns = (series.weather_code, series.temperature_2m, series.precipitation)
    for stamp, code, degrees, millimetres in zip_longest(series.time, *columns):
        for back in range(0 if stamp is None else quarters):
            yield datetime.fromtimestamp(stamp, UTC) - back * QUARTER, code, degrees, millimetres


def _answer(content: bytes) -> _Answer:
    try:
        return _Answer.model_validate_json(content)
    except ValidationError:
        return _Answer()
