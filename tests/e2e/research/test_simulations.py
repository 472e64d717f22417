import pytest

from crosspoll_client import ClientError
from tests.support.scenarios import plays_along
from tests.support.stack import wait_for

QUESTION = "What if the council doubles bus fares?"


@pytest.fixture
def mirofish(outside):
    outside.mirofish.reset()
    return outside.mirofish


def ended(client, simulation):
    *_, last = client.follow_simulation(simulation.id)
    return last


def test_a_question_is_researched_simulated_discussed_and_deleted(stack, me, new_person, mirofish):
    client = me.client
    with pytest.raises(ClientError, match="needs a model or MiroFish"):
        client.submit_simulation(question=QUESTION)
    client.change_settings({"research.outside": "mirofish", "research.simulation_rounds": "2"})
    printed = stack.run(
        *("simulation", "submit", QUESTION, "--rounds=9", "--seed=Riders are angry.", "--wait"),
        **me.env,
    ).stdout
    assert "not evidence" in printed
    assert "Riders protest" in printed
    assert mirofish.simulation["rounds"] == 2
    assert all("Riders are angry." in each["seed"] for each in mirofish.projects.values())

    [simulation] = client.simulations()
    assert client.case(simulation.case_id).status == "answered"
    client.chat_with_simulation(simulation.id[:8], "Why?")
    assert "recall 2 turns" in client.chat_with_simulation(simulation.id, "And then?").reply
    with pytest.raises(ClientError, match="no such simulation"):
        new_person().client.simulation_report(simulation.id)

    mirofish.hangs = {"run"}
    second = client.submit_simulation(case_id=simulation.case_id[:8])
    wait_for(lambda: "playing" in client.simulation(second.id).activity)
    with pytest.raises(ClientError, match="no report yet"):
        client.simulation_report(second.id)
    client.delete_case(simulation.case_id)
    assert not client.simulations()
    wait_for(lambda: not any(each["alive"] for each in mirofish.simulations.values()))


def test_a_scenario_and_its_chat_are_paid_for_under_one_cap(stack, me, models):
    client, models.says = me.client, plays_along
    client.change_settings({"research.model": "claude-haiku"})
    simulation = ended(client, client.submit_simulation(question=QUESTION, rounds=2))
    assert (simulation.status, simulation.engine, simulation.round) == ("completed", "scenario", 2)
    assert client.chat_with_simulation(simulation.id, "Why?").reply == "Because of the election."
    events = stack.events("simulation_opened", "spend_reserved", user=me.name)
    [opened] = [each["id"] for each in events if each["type"] == "simulation_opened"]
    paid = [each["data"]["jobId"] for each in events if each["type"] == "spend_reserved"]
    assert paid.count(opened) == 5

    client.change_settings({"safety.per_question_cap_usd": "0"})
    assert "per_question_cap_usd" in client.chat_with_simulation(simulation.id, "So?").problem
