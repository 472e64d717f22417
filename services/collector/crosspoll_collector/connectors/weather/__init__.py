"""The forecast from Open-Meteo, which learns the place only to about ten kilometres."""

from datetime import datetime, timedelta

from pydantic import field_validator

from crosspoll_collector.connectors import Connector, Errand, Options, Reading
from crosspoll_collector.connectors.weather.open_meteo import fetch_forecast
from crosspoll_common.errors import Problem
from crosspoll_events.observations import Forecast, GeoPoint

SHARED_FOR = timedelta(minutes=5)

_recent: dict[tuple[str, GeoPoint], tuple[datetime, Forecast]] = {}


class WeatherOptions(Options):
    at: str = ""
    """A fixed place, as LAT,LNG. Without it, the forecast follows your last position."""

    @field_validator("at")
    @classmethod
    def _rounded(cls, text: str) -> str:
        """The exact place is not even stored."""
        if not text:
            return text
        place = _roughly(_point(text))
        return f"{place.lat},{place.lng}"


async def read(options: WeatherOptions, errand: Errand) -> Reading:
    place = _point(options.at) if options.at else errand.near
    if place is None:
        raise Problem(
            "No position is known to get the weather for. "
            "Give a fixed place with at=LAT,LNG, or add a location source first."
        )
    return Reading(kind="weather", name="Weather", forecast=await _shared(_roughly(place), errand))


async def _shared(place: GeoPoint, errand: Errand) -> Forecast:
    for stale in [key for key, (at, _) in _recent.items() if abs(errand.now - at) >= SHARED_FOR]:
        del _recent[stale]
    url = errand.config.open_meteo_url
    if (url, place) not in _recent:
        _recent[url, place] = errand.now, await fetch_forecast(errand.service, url, place)
    return _recent[url, place][1]


def _point(text: str) -> GeoPoint:
    try:
        lat, lng = map(float, text.replace(",", " ").split())
        if abs(lat) <= 90 and abs(lng) <= 180:
            return GeoPoint(lat=lat, lng=lng)
    except ValueError:
        pass
    raise ValueError("give the latitude and longitude in degrees, such as at=52.5,13.4")


def _roughly(place: GeoPoint) -> GeoPoint:
    # Adding zero turns -0.0, which would give away the side of the line, into 0.0.
    return GeoPoint(lat=round(place.lat, 1) + 0, lng=round(place.lng, 1) + 0)


CONNECTOR = Connector(
    summary="The weather where you are, from Open-Meteo",
    options=WeatherOptions,
    read=read,
    identity=lambda _: "forecast",  # A frame has one weather, so a new place replaces the old.
    cadence="weather",
)
