"""What a forecast means at one instant."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from crosspoll_events.frames import Weather
from crosspoll_events.observations import Forecast, WeatherStep

LOOK_AHEAD = timedelta(hours=3)
WET_MM_AN_HOUR = 0.5
"""Above the least that a quarter of an hour can report, which is 0.1 mm."""

_FALLING = re.compile("rain|drizzle|snow|sleet|hail|shower|storm", re.IGNORECASE)


@dataclass
class _WetSpell:
    start: datetime
    end: datetime
    condition: str


def weather_at(forecast: Forecast, now: datetime) -> Weather | None:
    step = next((step for step in forecast.steps if step.end > now), None)
    if step is None:
        return None
    spell = next((spell for spell in _wet_spells(forecast) if spell.end > now), None)
    coming = spell if spell and now < spell.start <= now + LOOK_AHEAD else None
    degrees = step.temperature_celsius
    return Weather(
        condition=_condition(step),
        temperature_celsius=None if degrees is None else round(degrees),
        wet=spell is not None and spell.start <= now,
        wet_from=coming.start if coming else None,
        wet_condition=coming.condition if coming else "",
        credit=forecast.credit,
    )


def turning_points(forecast: Forecast, after: datetime) -> Iterator[datetime]:
    """In order, the instants at which `wet` or `wet_from` changes, or the forecast runs out."""
    instants = {step.end for step in forecast.steps[-1:]}
    dry_since = after
    for spell in _wet_spells(forecast):
        instants |= {max(spell.start - LOOK_AHEAD, dry_since), spell.start, spell.end}
        dry_since = spell.end
    return iter(sorted(instant for instant in instants if instant > after))


def _wet_spells(forecast: Forecast) -> list[_WetSpell]:
    spells: list[_WetSpell] = []
    for step in filter(_is_wet, forecast.steps):
        if spells and spells[-1].end >= step.start:
            spells[-1].end = step.end
        else:
            spells.append(_WetSpell(step.start, step.end, _condition(step)))
    return spells


def _is_wet(step: WeatherStep) -> bool:
    hours = (step.end - step.start) / timedelta(hours=1)
    return hours > 0 and step.precipitation_mm / hours >= WET_MM_AN_HOUR


def _condition(step: WeatherStep) -> str:
    """The sky is sampled at an instant and the amount is summed, so the two can disagree."""
    if not _is_wet(step) or _FALLING.search(step.condition):
        return step.condition
    freezing = step.temperature_celsius is not None and step.temperature_celsius <= 0
    return "snow" if freezing else "rain"
