from datetime import UTC, datetime, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from crosspoll_collector.weather import turning_points, weather_at
from crosspoll_events.frames import Weather
from crosspoll_events.observations import Forecast, WeatherStep

NOW = datetime(2026, 6, 5, 17, 30, tzinfo=UTC)
QUARTER = timedelta(minutes=15)


def forecast(*amounts, falling="rain", degrees=8.6, length=QUARTER):
    steps = (
        WeatherStep(
            start=NOW + number * length,
            end=NOW + (number + 1) * length,
            condition=falling if amount else "overcast",
            temperature_celsius=degrees,
            precipitation_mm=amount,
        )
        for number, amount in enumerate(amounts)
    )
    return Forecast(steps=tuple(steps), credit="Someone")


def test_coming_rain_is_announced_while_it_is_dry():
    assert weather_at(forecast(0, 0, 0.6), NOW) == Weather(
        condition="overcast",
        temperature_celsius=9,
        wet_from=NOW + 2 * QUARTER,
        wet_condition="rain",
        credit="Someone",
    )


def test_nothing_is_announced_while_it_rains():
    weather = weather_at(forecast(0.6, 0, 0.6), NOW)
    assert (weather.wet, weather.wet_from) == (True, None)


def test_rain_comes_into_view_three_hours_ahead():
    later = forecast(*[0] * 13, 0.6)
    assert weather_at(later, NOW).wet_from is None
    assert weather_at(later, NOW + QUARTER).wet_from == NOW + 13 * QUARTER


def test_a_trace_is_not_wet_however_long_the_step():
    assert not weather_at(forecast(0.1, falling="light drizzle"), NOW).wet
    assert not weather_at(forecast(0.3, length=4 * QUARTER), NOW).wet
    assert weather_at(forecast(0.3), NOW).wet


def test_what_falls_from_a_merely_overcast_sky_is_named_by_the_temperature():
    assert weather_at(forecast(0, 1, falling="overcast"), NOW).wet_condition == "rain"
    assert weather_at(forecast(0, 1, falling="overcast", degrees=-3), NOW).wet_condition == "snow"


def test_a_forecast_that_has_run_out_gives_no_weather():
    assert weather_at(forecast(0), NOW + QUARTER) is None
    assert weather_at(forecast(), NOW) is None


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from([0, 0.1, 0.6]), st.integers(1, 14)), max_size=4))
def test_the_turning_points_are_exactly_where_the_outlook_changes(spells):
    day = forecast(*(amount for amount, length in spells for _ in range(length)))

    def outlook(at):
        weather = weather_at(day, at)
        return weather and (weather.wet, weather.wet_from)

    ends = [step.end for step in day.steps]
    assert list(turning_points(day, NOW)) == [t for t in ends if outlook(t) != outlook(t - QUARTER)]
