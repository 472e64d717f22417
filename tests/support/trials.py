"""Recorded cases for a prompt's trial, and a model that rewrites, competes and judges."""

import json

from tests.support.models import prompt_of

BETTER = "Back each sentence with words copied exactly, and leave out whatever has no source."
BETTER_MARK = "whatever has no source"
PLACES = (
    *("boiler", "garage", "kitchen", "library", "museum", "orchard", "pier", "quarry", "roof"),
    *("stable", "theatre", "tunnel", "vineyard", "windmill", "zoo", "bakery", "chapel", "dairy"),
)


def question(place):
    return f"When does the {place} open?"


def fact(place):
    return f"The {place} opens at nine."


def data_of(request):
    return json.loads(request.json["messages"][-1]["content"])


def role_of(request):
    data = data_of(request)
    return "rewriter" if "failures" in data else "judge" if "task" in data else "contestant"


def prefers_fewer_removed(data):
    return "first" if len(data["first"]["removed"]) < len(data["second"]["removed"]) else "second"


def coached(judge=prefers_fewer_removed, proposals=(BETTER,)):
    """For `FakeModels.says`. Without the better guidance, it adds something that fails a check."""

    def says(request):
        data, prompt = data_of(request), prompt_of(request)
        if role_of(request) == "rewriter":
            return json.dumps({"guidance": proposals[-1 if "turnedDown" in data else 0]})
        if role_of(request) == "judge":
            return json.dumps({"reason": "It is so.", "better": judge(data)})
        flawed = BETTER_MARK not in prompt
        if "`queries`" in prompt:
            return json.dumps({"queries": [f"{data['question']} hours", *["cats"] * flawed]})
        if "`actions`" in prompt:
            actions = ["Go early.", *["Ring Ottoline."] * flawed]
            return json.dumps(
                {"actions": actions, "open_questions": [], "simulation_useful": False}
            )
        true = data["sources"][0]["text"].splitlines()[-1]
        said = [true, *["Entry costs 45 euros."] * flawed]
        return json.dumps({"sentences": [{"text": s, "source": 1, "quote": s} for s in said]})

    return says
