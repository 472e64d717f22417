"""Asking, and what a person then does with a case."""

import json
import threading

import pytest

from crosspoll_client import Case, ClientError, Question
from tests.support.stack import wait_for

LEASE = "The Harbour Street lease ends on 31 May 2027."
QUESTION = "When does the Harbour Street lease end?"


@pytest.fixture
def tenant(me):
    me.client.add_document("lease.md", f"# Lease\n\n{LEASE}".encode())
    return me


@pytest.fixture
def held_model(tenant, models):
    """It answers once this is set."""
    release = threading.Event()
    sentence = {"text": LEASE, "source": 1, "quote": LEASE}
    models.says = lambda _: release.wait(60) and json.dumps({"sentences": [sentence]})
    tenant.client.change_settings({"research.model": "claude-haiku"})
    yield release
    release.set()


def refusal(act, *arguments, **options):
    with pytest.raises(ClientError) as caught:
        act(*arguments, **options)
    return caught.value.status


def test_the_command_prints_json_alone_or_progress_and_then_the_quotes(stack, tenant):
    printed = stack.json("ask", QUESTION, "--simulate", **tenant.env)

    assert printed.keys() >= {"confidence", "uncertaintyFactors", "simulationRecommended", "route"}
    assert "31 May 2027" in printed["summary"]
    assert "needs a model" in printed["simulation"]["problem"]
    [source] = printed["sources"]
    assert (source["title"], source["quote"], "url" in source) == ("Lease", LEASE, True)

    start = printed["caseId"][:6]
    done = stack.run("ask", "And", "when", "does it end?", "--follow", start, **tenant.env)

    assert [line.split()[0] for line in done.stderr.splitlines() if line] == [
        *("switchboard", "research", "synthesizer", "citations")
    ]
    assert f"[1] “{LEASE}”" in done.stdout


def test_progress_comes_while_the_case_is_open_and_can_be_resumed(tenant, held_model):
    client = tenant.client
    opened = client.open_case(Question(question=QUESTION))
    progress = client.follow_case(opened.id)

    assert [next(progress).step, next(progress).step] == ["switchboard", "research"]
    assert refusal(client.rate_case, opened.id, 5) == 409
    assert refusal(client.ask, "And then?", follows=opened.id) == 409

    held_model.set()
    *steps, closed = progress
    assert [each.step for each in steps] == ["synthesizer", "citations"]
    assert (closed.answer.method, closed.cost) == ("model", steps[0].cost)
    assert closed.cost.micro_usd > 0
    seen = {"seen": ["switchboard", "research", "synthesizer"]}
    step, last = client.stream("GET", f"/cases/{opened.id}/progress", params=seen)
    assert (step["step"]["step"], Case.model_validate(last["case"])) == ("citations", closed)


def test_the_21st_open_case_is_refused_and_its_key_can_be_used_again(tenant, held_model):
    client, again = tenant.client, Question(question=QUESTION, key="21", agent="switchboard")
    opened = [client.open_case(Question(question=QUESTION)).id for _ in range(20)]
    watching = client.follow_case(opened[0])
    next(watching)

    assert refusal(client.open_case, again) == 429

    for case_id in reversed(opened):
        client.delete_case(case_id)
    with pytest.raises(ClientError, match="deleted before it was answered"):
        list(watching)
    assert client.closed_case(client.open_case(again).id).status == "answered"


def test_cases_are_paged_searched_and_asked_once_for_each_key(stack, me):
    client = me.client
    questions = ["Who repaired the bridges?", "What is 100% of it?", "Why\x1b\x00 now?"]
    for number, question in enumerate([*questions, questions[0]]):
        body = {"question": question, "key": f"k{number % 3}", "agent": "switchboard"}
        assert client.call("POST", "/cases", json=body, params={"wait": 60})["route"]

    def listed(*search, **paging):
        return [case.question for case in client.cases(*search, **paging)]

    assert listed() == ["Why now?", questions[1], questions[0]]
    assert listed(limit=1, before=client.cases()[0].id) == [questions[1]]
    assert listed("repairing a bridge") == listed("brid") == [questions[0]]
    assert stack.json("case", "search", "bridge", "-repaired", **me.env) == []
    assert listed("%") == listed("of it") == [questions[1]]
    assert listed("'); \\ & !\x00") == []
    assert refusal(client.ask, "Another?", key="k0") == 409
    assert refusal(client.ask, "Which?", pack="astrology") == 422
    assert refusal(client.call, "POST", "/cases", json={"question": "w" * 4_001}) == 422


def test_nobody_reaches_anothers_case(me, new_person):
    mine = me.client.ask(QUESTION, agent="switchboard", key="same")
    other = new_person().client

    assert other.cases() == other.cases("lease") == []
    assert {
        refusal(other.case, mine.id),
        refusal(other.closed_case, mine.id),
        refusal(other.rate_case, mine.id, 1),
        refusal(other.edit_case, mine.id, "Mine."),
        refusal(other.delete_case, mine.id),
        refusal(other.ask, "And then?", follows=mine.id),
    } == {404}
    assert other.ask(QUESTION, agent="switchboard", key="same").id != mine.id
    assert me.client.case(mine.id) == mine


def test_three_like_edits_shape_the_next_answer(tenant):
    client = tenant.client
    for _ in range(3):
        client.edit_case(client.ask(QUESTION).id, "- Harbour Street lease\n- ends on 31 May 2027")
    wait_for(lambda: any(each.in_force for each in client.patterns()))

    answer = wait_for(lambda: (answer := client.ask(QUESTION).answer).notices and answer)

    assert answer.summary == f"- {LEASE} [1]"


def test_a_case_is_rated_edited_and_exported_and_once_deleted_leaves_no_trace(tenant):
    client = tenant.client
    case_id = client.ask(f"{QUESTION} (zebra)").id
    client.rate_case(case_id[:4], 2, "A zebra's comment")
    changed = client.edit_case(case_id, "May 2027, says the okapi.")

    assert (changed.rating, changed.edited) == (2, "May 2027, says the okapi.")
    assert "31 May 2027" in changed.summary
    assert [each.id for each in client.cases("okapi")] == [case_id]
    [row] = [line["row"] for line in client.export() if line.get("view") == "cases"]
    assert (row["comment"], "words" in row) == ("A zebra's comment", False)

    client.delete_case(case_id)

    assert (client.cases(), refusal(client.case, case_id)) == ([], 404)
    wait_for(lambda: "zebra" not in str(list(client.export())))
    assert "says the okapi" not in str(list(client.export()))
