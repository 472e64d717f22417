import json
from contextlib import suppress
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosspoll_collector.connectors.weather import CONNECTOR
from crosspoll_collector.connectors.weather.open_meteo import forecast_in
from crosspoll_collector.weather import weather_at
from crosspoll_common.errors import Problem
from crosspoll_events.observations import GeoPoint
from tests.support.errands import NOW, read
from tests.support.open_meteo import FakeOpenMeteo
from tests.support.outside import Reply

BERLIN = {"at": "52.5163, 13.3777"}
STAMP = int(NOW.timestamp())


@pytest.fixture
def meteo():
    with FakeOpenMeteo(NOW) as fake:
        yield fake


async def forecast(meteo, options=BERLIN, **rest):
    return (await read(CONNECTOR, options, config={"open_meteo_url": meteo.url}, **rest)).forecast


async def test_rain_starts_at_the_beginning_of_the_interval_that_reports_it(meteo):
    meteo.rain_from = NOW + timedelta(minutes=30)
    found = await forecast(meteo)
    weather = weather_at(found, NOW)
    assert (weather.condition, weather.temperature_celsius) == ("overcast", 8)
    assert (weather.wet_from, weather.wet_condition) == (meteo.rain_from, "rain")
    assert "Open-Meteo" in weather.credit
    assert found.steps[-1].end == NOW + timedelta(hours=12)


async def test_hours_stand_in_where_there_are_no_quarters(meteo):
    meteo.has_quarters, meteo.rain_from = False, NOW + timedelta(hours=2)
    assert weather_at(await forecast(meteo), NOW).wet_from == meteo.rain_from


async def test_nulls_are_filled_from_the_hour(meteo):
    hourly = {"precipitation": [4], "weather_code": [73], "temperature_2m": [-2]}
    quarters = {"precipitation": [0.3, None], "weather_code": [None, None]}
    body = {
        "hourly": {"time": [STAMP + 3600]} | hourly,
        "minutely_15": {"time": [STAMP + 900, STAMP + 1800]} | quarters,
    }
    meteo.scripted.append(Reply(body))
    steps = (await forecast(meteo)).steps
    assert [step.precipitation_mm for step in steps] == [0.3, 1, 1, 1]
    assert {(step.condition, step.temperature_celsius) for step in steps} == {("snow", -2)}


@pytest.mark.parametrize(
    ("options", "sent"), [(BERLIN, ("52.5", "13.4")), ({}, ("51.5", "0.0"))], ids=["fixed", "near"]
)
async def test_only_rounded_coordinates_leave(meteo, options, sent):
    await forecast(meteo, options, near=GeoPoint(lat=51.4779, lng=-0.0015))
    [request] = meteo.requests
    assert (request.query["latitude"], request.query["longitude"]) == sent


async def test_neighbours_share_a_request_for_a_few_minutes(meteo):
    first = await forecast(meteo)
    assert await forecast(meteo, {"at": "52.53,13.41"}) == first
    assert len(meteo.requests) == 1
    assert await forecast(meteo, now=NOW + timedelta(minutes=5)) == first
    assert len(meteo.requests) == 2


async def test_without_a_place_it_says_how_to_give_one(meteo):
    with pytest.raises(Problem, match="at=LAT,LNG"):
        await forecast(meteo, {})


@pytest.mark.parametrize("at", ["Berlin", "52.5", "95,10", "nan,1", "52,5,13,4"])
def test_a_place_that_is_no_coordinates_is_refused(at):
    with pytest.raises(Problem, match="latitude and longitude"):
        CONNECTOR.options.parse({"at": at})


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply({"error": True, "reason": "Bad variable"}, 400), "Bad variable"),
        (Reply({"error": True}, 429), "too often"),
        (Reply(b"oops", 502), "HTTP 502"),
        (Reply(b"<html>"), "no forecast"),
    ],
)
async def test_a_failure_is_explained_and_not_remembered(meteo, reply, words):
    meteo.scripted.append(reply)
    with pytest.raises(Problem, match=words):
        await forecast(meteo)
    assert await forecast(meteo)


columns = st.lists(st.none() | st.integers(-5, 100) | st.floats(), max_size=3)
series = st.fixed_dictionaries(
    {"time": st.lists(st.integers(-1, 2**34), max_size=3)},
    optional=dict.fromkeys(["precipitation", "weather_code", "temperature_2m"], columns),
)


@settings(max_examples=50)
@given(series, series)
def test_any_answer_gives_steps_in_order_or_a_problem(hourly, quarters):
    with suppress(Problem):
        steps = forecast_in(json.dumps({"hourly": hourly, "minutely_15": quarters}).encode()).steps
        assert list(steps) == sorted(steps, key=lambda step: step.start)
