from itertools import count

import pytest

from crosspoll_common.errors import Problem
from crosspoll_events.predictions import Action, PredictionsMade, RuleFailed
from crosspoll_predictor import Candidate
from crosspoll_predictor.builtin.meetings import meeting_soon
from crosspoll_predictor.candidates import installed_rules
from crosspoll_predictor.planning import MOST_CANDIDATES_A_RULE
from tests.unit.collector.samples import at, event
from tests.unit.predictor.plugins import MANUAL, install
from tests.unit.predictor.samples import made, predictor, see, texts


def candidate(key="tea", **fields):
    words = dict.fromkeys(("topic", "title", "text", "reasoning"), "Tea")
    return Candidate(key=key, not_before=at("09:00"), expires_at=at("10:00"), **words, **fields)


def raises_half_way(frame, settings):
    yield candidate()
    raise ValueError("someone's private words")


def returns_nothing(frame, settings):
    return None


def yields_text(frame, settings):
    yield "Tea"


def carries_an_object(frame, settings):
    yield candidate(action=Action(payload={"cup": object()}))


@pytest.mark.parametrize("rule", [raises_half_way, returns_nothing, yields_text, carries_an_object])
def test_a_faulty_rule_is_recorded_and_costs_no_reminder(rule):
    scenario = see(predictor(rule, meeting_soon), at("09:45"), event("Review", at("10:00")))

    failure = scenario.then(RuleFailed, PredictionsMade)
    assert failure.rule == rule.__name__
    assert "private" not in failure.error
    assert texts(scenario) == ["Review starts at 10:00."]


def test_a_passing_fault_neither_withdraws_a_card_nor_repeats_it():
    def flaky(frame, settings):
        assert frame.timestamp != at("09:10")
        yield candidate()

    scenario = see(predictor(flaky), at("09:00"))

    see(scenario, at("09:10")).then(RuleFailed)
    see(scenario, at("09:20")).then_nothing()


def test_an_endless_rule_is_cut_short():
    def endless(frame, settings):
        return (candidate(str(number)) for number in count())

    assert len(made(see(predictor(endless), at("09:00")))) == MOST_CANDIDATES_A_RULE


@pytest.mark.parametrize(
    ("name", "target", "message"),
    [
        ("tea", "no_such_module:tea", "The rule tea .* cannot be loaded"),
        ("meeting_soon", "builtins:print", "meeting_soon is taken"),
        ("plugin", "builtins:print", "plugin is taken"),
    ],
)
def test_a_rule_that_cannot_be_installed_is_named(name, target, message, tmp_path, monkeypatch):
    install(tmp_path, {name: target})
    monkeypatch.syspath_prepend(tmp_path)

    with pytest.raises(Problem, match=message):
        installed_rules()


def test_the_manual_lists_every_rule():
    assert [name for name in installed_rules() if f"| `{name}` |" not in MANUAL.read_text()] == []
