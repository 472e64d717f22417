import json

import pytest
from typer.testing import CliRunner

from crosspoll_cli.commands import packs
from tests.support.packs import NoModels
from tests.support.searches import FakeInternet

LINE = '{"id": 7, "text": "Apple shares rose.\u2028Café"}'


@pytest.fixture
def pack(tmp_path, monkeypatch):
    monkeypatch.setenv("CROSSPOLL_DATA", str(tmp_path))
    monkeypatch.setattr(packs, "configure_logs", lambda _: None)
    monkeypatch.setattr(packs, "Models", lambda _: NoModels())
    return lambda *words, given="": CliRunner().invoke(packs.app, ["pack", *words], given)


def answers(result):
    return [json.loads(line) for line in result.stdout.splitlines() if line.startswith("{")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_tickers_need_no_list_and_say_that_they_have_none(pack, encoding):
    result = pack("run", "finance", "tickers", given=f"{LINE}\r\n\r\n{LINE}".encode(encoding))
    assert answers(result) == [{"id": 7, "tickers": ["AAPL"]}] * 2
    assert "no list of companies" in result.stderr


def test_a_list_can_be_given(pack, tmp_path):
    (file := tmp_path / "list.csv").write_text("ticker,name\nZORB,Zorbex Inc\n")
    given = '{"text": "Zorbex shares fell."}'
    result = pack("run", "finance", "entities", "--companies", str(file), given=given)
    assert answers(result)[0]["entities"][0]["identifier"] == "ZORB"
    assert not result.stderr


def test_every_capability_that_is_listed_runs(pack, monkeypatch):
    line = json.dumps({"text": "Apple shares rose", "ticker": "AAPL", "publisher": "reuters.com"})
    [finance, *others] = json.loads(pack("list", "--json").stdout)
    assert [each["name"] for each in others] == ["policy", "general"]
    with FakeInternet() as internet:
        internet.publish("Apple shares rose", "They did.")
        for name, value in internet.environment.items():
            monkeypatch.setenv(name, value)
        said = {
            capability: answers(pack("run", "finance", capability, given=line))[0]
            for capability in [*finance["capabilities"], "verification"]
        }
    assert said["stance"]["label"] == said["news"]["articles"][0]["stance"] == "positive"
    assert said["verification"]["credibility"] == {"reuters.com": 0.9}
    assert said["credibility"] == {"credibility": 0.9}
    assert "ALPHAVANTAGE_API_KEY" in said["market_data"]["problem"]


@pytest.mark.parametrize("bad", ["Apple", "[1]", '{"txt": "a"}', '{"text": 3}'])
def test_a_bad_line_is_named_after_those_before_it_are_answered(pack, bad):
    result = pack("run", "general", "flags", given=f"{LINE}\n\n{LINE}\n{bad}\n{LINE}\n")
    assert len(answers(result)) == 2
    assert str(result.exception).startswith("Line 4")
