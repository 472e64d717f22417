"""What the analyst learns from a person's cases changes their next one."""

import json

import pytest

from crosspoll_client import ClientError
from tests.support.stack import wait_for

LEASE = "The Harbour Street lease ends on 31 May 2027."


def test_a_skill_changes_a_route_until_it_is_retired_or_its_cases_are_deleted(stack, me):
    client = me.client

    def route():
        return client.ask("Kayak storage?", agent="switchboard").route

    past = [client.ask(f"Kayak {word}?", mode="deep") for word in ("hull", "seat", "rack", "trim")]
    past.append(client.ask("Are kayaks stable?", mode="deep"))
    for case in past:
        client.rate_case(case.id, 5)
    assert route().execution_mode == "solo"

    client.run_learning("skills")

    [listed] = stack.json("learning", "skills", "list", **me.env)
    assert (listed["triggerPatterns"], listed["successRate"]) == (["kayak"], 1)
    steered = route()
    assert (steered.execution_mode, steered.skills) == ("deep", (listed["id"],))
    assert f"skills retire {listed['id']}" in str(client.learning_insights())

    assert client.retire_skill(listed["id"][-8:]).status == "retired"
    assert route().execution_mode == "solo"
    assert client.restore_skill(listed["id"]).status == "active"
    assert route().execution_mode == "deep"

    def logged():
        kinds = {"type": ["skills_reviewed", "skills_changed"]}
        return json.dumps(list(client.stream("GET", "/events", params=kinds)))

    assert "kayak" in logged()
    for case in past:
        client.delete_case(case.id)
    client.run_learning("skills")

    assert route().execution_mode == "solo"
    with pytest.raises(ClientError, match="no such skill"):
        client.skill(listed["id"])
    wait_for(lambda: "kayak" not in logged())


def test_a_model_that_keeps_failing_is_asked_last_until_experience_is_reset(me, models):
    client, chain = me.client, ("ollama:llama3.2", "compatible:small")
    said = json.dumps({"sentences": [{"text": LEASE, "source": 1, "quote": LEASE}]})
    models.says = lambda request: "No." if "ollama" in request.path else said
    client.add_document("lease.md", LEASE.encode())
    client.change_settings({"research.model": ",".join(chain)})

    def first_asked():
        models.requests.clear()
        client.ask("When does the Harbour Street lease end?")
        return models.calls[0].json["model"]

    assert {first_asked() for _ in range(5)} == {"llama3.2"}

    client.run_learning("patterns")

    record = client.experience()
    assert [str(each.tally) for each in record.providers] == ["0 of 5", "5 of 5"]
    assert (record.chain, record.prompts[0].tally.cases) == (chain[::-1], 5)
    assert "ollama:llama3.2 answered in 0 of 5 cases" in str(client.learning_insights())
    assert first_asked() == "small"

    client.reset_experience()
    client.run_learning("patterns")

    assert (client.experience().tally.cases, first_asked()) == (0, "llama3.2")
