"""`backtest`, through the installed command."""

import json

import pytest

from tests.support import forks
from tests.unit.routines.lives import emails

ROWS = [f"ann,{each.time:%FT%T},Check Email,\n" for each in emails(range(25))]
FILES = {
    "log.csv": "user,time,action,place\n" + "".join(ROWS),
    "short.csv": "time,action\n03/04/2026 08:30,run\n",
}


@pytest.fixture
def backtest(tmp_path):
    for name, content in FILES.items():
        (tmp_path / name).write_text(content)

    def run(line):
        return forks.run([forks.COMMAND, "backtest", *line.split()], cwd=tmp_path)

    return run


def test_programs_get_scores_and_every_prediction(backtest, tmp_path):
    scores = json.loads(backtest("log.csv --predictions out.jsonl --json").stdout)
    first, *_, last = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())

    assert (scores["next"]["count"], scores["next"]["top1"]) == (5, 1)
    assert scores["hour"]["firings"][0]["precision"] == scores["cards"][0]["cameTrue"] == 1
    assert first.pop("probability") >= 0.5
    assert first == {
        "task": "hour",
        "user": "ann",
        "time": "2026-06-09T08:00:00",
        "action": "Check Email",
    }
    assert (last["task"], last["time"]) == ("next", ROWS[-1].split(",")[1])


def test_people_get_baselines_and_a_reliability_table(backtest):
    report = backtest("log.csv --tz europe/berlin").stdout

    for heading in "Markov with hour", "raw frequency rules", "Cards", "Reliability":
        assert heading in report


def test_a_short_log_is_said_to_be_too_short(backtest):
    assert "too few to test" in backtest("short.csv --dates dmy").stdout


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("short.csv", "--dates"),
        ("log.csv --predictions log.csv", "would overwrite"),
    ],
)
def test_a_mistake_gets_one_message(backtest, line, complaint):
    result = backtest(line)

    assert (result.returncode != 0, result.stdout) == (True, "")
    assert complaint in result.stderr
    assert "Traceback" not in result.stderr
