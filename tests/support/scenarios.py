"""A simulation's events on the analyst's rules, and a model that plays along."""

import json
from datetime import UTC, datetime

from crosspoll_analyst.rules import RULES
from crosspoll_common.testing import given
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.answers import CitedSource
from crosspoll_events.settings import ResearchSettings, Settings
from crosspoll_events.simulations import SimulationRequested
from tests.support.models import prompt_of

NINE = datetime(2026, 3, 17, 9, tzinfo=UTC)
LOCAL = "ollama:llama3.2"
SOURCES = (
    CitedSource(title="Gazette", url="", quote="The council may double fares.", kind="news"),
    CitedSource(title="My note", url="", quote="The union has a secret fund.", kind="note"),
)


def research(**chosen):
    return SettingsChanged(settings=Settings(research=ResearchSettings(**chosen)))


def analyst(**chosen):
    return given(RULES, research(**chosen), now=NINE)


def request(simulation_id="sim", **fields):
    usual = {"case_id": "case", "question": "What if fares double?", "sources": SOURCES}
    return SimulationRequested(simulation_id=simulation_id, **usual | fields)


def plays_along(asked):
    """For `FakeModels.says`. To the other agents it says nothing."""
    prompt = prompt_of(asked)
    if "Name 3 to" in prompt:
        cast = [
            {"name": name, "wants": "Its way.", "can": "Vote."} for name in ("Council", "Riders")
        ]
        return json.dumps({"actors": cast})
    if "Play the next round" in prompt:
        moves = [("council", "Delays, per https://example.com/x"), ("Nobody", "Appears.")]
        return json.dumps({"moves": [{"actor": actor, "move": move} for actor, move in moves]})
    if "The rounds are over" in prompt:
        grounded = {
            "title": "A smaller rise",
            "description": "The council meets riders half-way.",
            "likelihood": "likely",
            "assumptions": ["An election is near."],
            "signs": ["The vote is put off."],
        }
        bare = grounded | {"title": "A miracle", "assumptions": []}
        return json.dumps({"summary": "The council wavers.", "outcomes": [grounded, bare]})
    if "Reply to the message" in prompt:
        return json.dumps({"reply": "Because of the [election](https://example.com)."})
    return "{}"
