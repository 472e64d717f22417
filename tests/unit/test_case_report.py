"""A case in the terminal, and for scripts."""

import io
import re
from datetime import UTC

import pytest
from rich.console import Console

from crosspoll_cli.case_report import report
from crosspoll_cli.commands.cases import flattened
from crosspoll_events.cases import Inquiry
from crosspoll_gateway.cases.presenting import case_of
from tests.support.cases import ASKED_AT, ROUTE, answer_with_every_part, case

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
}


def printed(shown):
    terminal = Console(file=io.StringIO(), force_terminal=True, width=500)
    terminal.print(*report(shown, UTC))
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
    answer = answer_with_every_part("a\nConfidence 100%").model_copy(update={"summary": "b"})

    assert re.findall(r"(?m)^\s*Confidence (\d+)", printed(case(answer=answer))) == ["80"]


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


def test_a_case_costs_what_all_its_attempts_did():
    assert run_alone("planner", "research", "planner").cost.micro_usd == 3_000


def test_the_json_has_the_same_keys_with_an_answer_and_without():
    answered, alone = flattened(case()), flattened(run_alone("research", "research"))

    assert answered.keys() == alone.keys()
    assert (alone["sources"], len(alone["result"]["evidence"])) == ([], 2)
