"""Questions of each size, through `crosspoll up`, with a model that takes 2 s a call."""

import json
import random
import statistics
import time
from contextlib import contextmanager

from tests.bench.hosting import up
from tests.bench.measure import Ceiling
from tests.support.models import FakeModels, prompt_of
from tests.support.searches import FakeInternet

MODEL_SECONDS, SEARCH_SECONDS = 2, 0.5
TOWNS = ["Arlow", "Brenna", "Corvin", "Dunmere", "Elsby", "Farrow", "Glenby", "Harwick"]
QUESTIONS = {
    "simple": (5, "Who built {town} bridge?"),
    "medium": (15, "How much did the repairs to the {town} bridge cost, and who paid?"),
    "complex": (
        30,
        "I am writing to the council about the {town} bridge, so please tell me how much the "
        "repairs cost, who paid for them, and when the bridge was opened to traffic again.",
    ),
}
SETTINGS = {"research.model": "claude-haiku", "research.outside": "tavily,jina"}


def run(folder, options):
    with surroundings() as variables, up(folder, **variables) as stack, stack.client() as client:
        client.change_settings(SETTINGS)
        started = time.perf_counter()
        ask(client, "complex", TOWNS[-1])
        print(f"The first question, which loads the models: {time.perf_counter() - started:.1f} s")
        return [_time(client, size, options.repeats) for size in QUESTIONS]


@contextmanager
def surroundings():
    """The stand-ins, and the variables that point to them."""
    with FakeModels(_slow_model) as models, FakeInternet() as internet:
        for number, town in enumerate(TOWNS * 3):
            url = f"https://paper{number}.example/bridge"  # Read through the stand-in for Jina.
            internet.publish(f"{town} bridge, report {number}", _report(town, number), url=url)
        for service in internet.services:
            service.delay = SEARCH_SECONDS
        yield models.env | internet.environment


def ask(client, size, town):
    return client.ask(QUESTIONS[size][1].format(town=town))


def _time(client, size, repeats):
    (limit, _), seconds, steps = QUESTIONS[size], [], {}
    for town in TOWNS[: min(repeats, len(TOWNS) - 1)]:  # A new one each time, so nothing is cached.
        started = time.perf_counter()
        case = ask(client, size, town)
        seconds.append(time.perf_counter() - started)
        assert (case.route.complexity, case.answer.method) == (size, "model"), case.answer
        for step in case.steps:
            steps.setdefault(step.step, []).append(step.milliseconds)
    print(size, ", ".join(f"{step} {statistics.median(ms):.0f} ms" for step, ms in steps.items()))
    return Ceiling(f"a {size} question", seconds, limit, " s")


def _report(town, seed):
    """About 900 words, of which three sentences matter."""
    pick = random.Random(seed).choice
    filler = [
        f"The {pick(['harbour', 'library', 'market', 'school'])} committee met on day {day} and "
        f"discussed {pick(['parking', 'lighting', 'drainage', 'staffing'])} at some length."
        for day in range(1, 64)
    ]
    facts = (
        f"The county engineers built {town} bridge in 1911. The repairs to the {town} bridge cost "
        f"4 million euros, and the county paid for them. The {town} bridge reopened on 3 May."
    )
    return "\n".join([facts, *(" ".join(filler[at : at + 7]) for at in range(0, 63, 7))])


def _slow_model(request):
    time.sleep(MODEL_SECONDS)
    prompt = prompt_of(request)
    if "predictions" in request.json["output_config"]["format"]["schema"]["properties"]:
        return json.dumps({"predictions": []})
    data = json.loads(request.json["messages"][-1]["content"])
    if "`queries`" in prompt:
        [town] = (town for town in TOWNS if town in data["question"])
        return json.dumps({"queries": [f"{town} bridge {w}" for w in ("cost", "paid", "reopened")]})
    if "`actions`" in prompt:
        return json.dumps({"actions": [], "open_questions": [], "simulation_useful": False})
    # Not word for word, so that each sentence goes to the entailment model.
    quotes = data["sources"][0]["text"].split(". ")[:3]
    written = [{"text": f"In short, t{q[1:]}.", "source": 1, "quote": q} for q in quotes]
    return json.dumps({"sentences": written})
