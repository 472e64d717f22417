"""A case in the terminal, and for scripts."""

import io
import re
from datetime import UTC

import pytest
from rich.console import Console

from crosspoll_cli.case_report import report
from crosspoll_cli.commands.cases import flattened
from crosspoll_client import Question
from crosspoll_client.simulations import Simulation
from crosspoll_events.cases import Inquiry
from crosspoll_gateway.cases.presenting import case_of
from tests.support.cases import ASKED_AT, ROUTE, answer, answer_with_every_part, case

STYLE = re.compile(r"\x1b\[[\d;]*m")
PASSAGES = [
    {"kind": "web", "title": "Gazette", "text": "The bridge opens in May."},
    {"kind": "note", "title": "Site visit", "text": "The bridge opens in June."},
]
ATTEMPT = {"model": "a:b", "hosted": True, "outcome": "ok", "cost": {"microUsd": 1_500}}
RESULTS = {
    "switchboard": {"route": ROUTE.model_dump() | {"reasons": ["It has 5 words."]}},
    "research": {"evidence": PASSAGES, "failures": [{"source": "Tavily", "problem": "It is down"}]},
    "planner": {"plan": {"actions": ["Ring the council."]}, "attempts": [ATTEMPT, ATTEMPT]},
    "verifier": {"claims": [{"text": "It opens in May.", "evidence": 0, "contradictedBy": [1]}]},
    "synthesizer": {},
    "citations": {"answer": answer(statements=[{"text": "In May.", "source": 1, "support": 1}])},
}


def printed(shown, *simulations):
    terminal = Console(file=io.StringIO(), force_terminal=True, width=500)
    terminal.print(*report(shown, UTC, simulations))
    return STYLE.sub("", terminal.file.getvalue())


def run_alone(agent, *steps):
    row = dict(case(inquiry=Inquiry(question="When?", agent=agent), answer=None), brief=None)
    results = ({"step": step, "result": RESULTS[step] | {"caseId": "a"}} for step in steps)
    return case_of(row, [each | {"time": ASKED_AT} for each in results])


def test_a_sources_text_never_drives_the_terminal_or_becomes_markup():
    hostile = "[red]a[/] :smile: \x1b]0;b\x07\x9b2J\r\u202e"

    text = printed(case(answer=answer_with_every_part(hostile), edited=hostile))

    assert not re.search("[\x1b\x07\x9b\r\u202e]", text)
    assert text.count("[red]a[/] :smile:") == 23  # Every part is shown.


def test_a_title_cannot_start_a_line_of_its_own():
    forged = answer_with_every_part("a\nConfidence 100%").model_copy(update={"summary": "b"})

    assert re.findall(r"(?m)^\s*Confidence (\d+)", printed(case(answer=forged))) == ["80"]


@pytest.mark.parametrize(
    ("steps", "shown"),
    [
        (["switchboard"], "It has 5 words."),
        (["switchboard", "research"], "[2] “The bridge opens in June.”"),
        (["switchboard", "research"], "Tavily: It is down"),
        (["switchboard", "research", "planner"], "Ring the council."),
        (["switchboard", "research", "verifier"], "It opens in May. [1] Disputed by [2]."),
    ],
)
def test_an_agent_that_is_run_alone_shows_its_own_result(steps, shown):
    assert shown in printed(run_alone(steps[-1], *steps))


def test_without_a_model_the_steps_say_who_picked_the_sentences():
    steps = run_alone("synthesizer", "synthesizer", "citations").steps

    assert [s.note for s in steps] == ["No model wrote a draft.", "Picked out 1 cited sentence."]


@pytest.mark.parametrize(
    ("status", "shown"),
    [
        ("running", "crosspoll simulation status 5d364af8 --wait"),
        ("completed", "crosspoll simulation report 5d364af8"),
        ("refused", "Refused. It needs a model."),
    ],
)
def test_a_simulation_is_suggested_until_there_is_one_to_report_on(status, shown):
    asked = case(answer=answer(simulation_recommended=True))
    about = {"id": "5d364af8-0", "case_id": asked.id, "time": ASKED_AT, "question": asked.question}

    text = printed(asked, Simulation(**about, status=status, problem="It needs a model."))

    assert shown in text
    assert "simulation submit" not in text
    assert "crosspoll simulation submit 0a1b2c3d" in printed(asked)


def test_no_simulation_is_promised_of_an_agent_that_gives_no_answer():
    assert Question(question="What if?", agent="synthesizer", simulate=True).simulate
    with pytest.raises(ValueError, match="no answer to simulate"):
        Question(question="What if?", agent="research", simulate=True)


def test_a_case_costs_what_all_its_attempts_did():
    assert run_alone("planner", "research", "planner").cost.micro_usd == 3_000


def test_the_json_has_the_same_keys_with_an_answer_and_without():
    answered, alone = flattened(case()), flattened(run_alone("research", "research"))

    assert answered.keys() == alone.keys()
    assert (alone["sources"], len(alone["result"]["evidence"])) == ([], 2)
