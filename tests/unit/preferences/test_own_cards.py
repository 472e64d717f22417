"""Edits of our own cards teach taste, and later cards are written in it."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosspoll_events.feedback import FeedbackRecorded
from crosspoll_events.predictions import Action
from crosspoll_events.preferences import Preference, PreferenceLearned
from crosspoll_events.sources import SourceSharingChanged
from crosspoll_router.restyling import restyled
from tests.support.calendars import calendar, meeting
from tests.support.days import WITH_A_MODEL, calls, silent_twin
from tests.support.predictions import NOON
from tests.unit.collector.samples import at
from tests.unit.days.life import Life
from tests.unit.preferences.hooks import BULLETS, PROSE
from tests.unit.router.world import World

LETTER = "Dear Ana,\nThe figures are here.\n\nBest regards,\nSam"


def taste(trait, value, term="", **more):
    words = {"description": f"{trait} {value}", "instruction": f"Use {value}."}
    where = {"plugin": "crosspoll", "command": "*", "status": "active", "last_seen": NOON}
    return Preference(
        id=trait, type="taste", trait=trait, value=value, term=term, **words, **where | more
    )


AS_BULLETS, AS_PROSE, PLAIN = (
    taste("layout", "bullets"),
    taste("layout", "prose"),
    taste("emoji", "none"),
)
CUSTOMER = taste("term", "customer", "client")


@pytest.mark.parametrize(
    ("liking", "text", "shown"),
    [
        (AS_BULLETS, "Sales are rising. Ask Dr. Silva.", "- Sales are rising.\n- Ask Dr. Silva."),
        (AS_BULLETS, PROSE, BULLETS),
        (
            AS_BULLETS,
            "Sales are up 🎉. Pay day! 🥳 Rest.",
            "- Sales are up 🎉.\n- Pay day! 🥳\n- Rest.",
        ),
        (AS_BULLETS, "Lunch at 🍕 Place is at noon.", None),
        (AS_BULLETS, "Ana said “It works. Ship it.”", None),
        (AS_BULLETS, "One thing only.", None),
        (AS_PROSE, "To do:\n- Pay 5.50\n- Call Ana", "To do: Pay 5.50. Call Ana."),
        (AS_PROSE, "It will be\n-5 tonight", None),
        (PLAIN, "🎉 Lunch 🍕 at noon 🥳!", "Lunch at noon!"),
        (PLAIN, "Build ❌, deploy ✅, 12:00 🍕, and “party 🎉”", None),
        (CUSTOMER, "The client paid.", "The customer paid."),
        (CUSTOMER, "Client Day: “a client”, client.py, https://example.com/client", None),
        (taste("term", "customer", "client", plugin="crm"), "The client paid.", None),
        (taste("greeting", "none"), LETTER, LETTER.removeprefix("Dear Ana,\n")),
        (taste("greeting", "some", "Hi"), LETTER, LETTER.replace("Dear", "Hi")),
        (taste("sign_off", "none"), LETTER, "Dear Ana,\nThe figures are here."),
        (taste("sign_off", "some", "Cheers"), LETTER, LETTER.replace("Best regards", "Cheers")),
        (taste("length", "shorter"), PROSE, None),
    ],
)
def test_only_what_is_safe_is_restyled(liking, text, shown):
    assert restyled(text, [liking]) == ((shown, [liking]) if shown else (text, []))


PIECES = [
    "10:30 ",
    "-5 ",
    "Today: ",
    ", ",
    " and ",
    "- ",
    "\n",
    "rain",
    ". ",
    "Ana ",
    "🎉",
    "$4.5 ",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from([AS_BULLETS, AS_PROSE]))
def test_restyling_loses_and_adds_no_word_or_figure(text, layout):
    def facts(words):
        return re.sub(r"\band\b|\W", "", re.sub(r"-(?=\d)", "minus", words))

    assert facts(restyled(text, [layout, PLAIN])[0]) == facts(text)


def edited_thrice(world):
    for key in "abc":
        card = world.propose(key, text=f"{PROSE} Note {key}.")
        world.answer(card, "edit", text=f"{BULLETS}\n- Note {key}.").wait(minutes=10)
    return world


def learned(world):
    return {p.value: p for p in world.simulation.users["preferences"].state.tastes.known.values()}


def test_three_edits_restyle_the_next_card_which_says_so_and_is_confirmed():
    world = edited_thrice(World())
    card = world.propose("d", text=PROSE)

    assert world.deliveries()[-1].body == world.cards()[-1].prediction == BULLETS
    assert world.cards()[-1].reasoning.endswith('preference: "Prefers bullet points"')
    assert learned(world.answer(card))["bullets"].confirmations == 4
    # The rails know a dismissed text by its own words.
    assert world.simulation.events(FeedbackRecorded)[-1].data.prediction.prediction == PROSE


def test_an_edit_is_of_what_was_shown_so_the_person_can_change_their_mind():
    world = edited_thrice(World())
    for key in "de":
        card = world.propose(key, text=f"{PROSE} Note {key}.")
        world.answer(card, "edit", text=f"{PROSE} Note {key}.").wait(minutes=10)
    world.propose("f", text=PROSE)

    assert world.deliveries()[-1].body == PROSE


def test_restyling_can_be_switched_off():
    world = edited_thrice(World(**{"preferences.restyle_cards": "off"}))
    world.propose("d", text=PROSE)

    assert world.deliveries()[-1].body == PROSE


def test_a_prepared_draft_is_restyled(monkeypatch):
    world = World(monkeypatch).tell(PreferenceLearned(preference=taste("sign_off", "none")))
    world.answer(world.propose(action=Action(type="prepare", payload={"draft": LETTER})))

    assert world.deliveries()[-1].body == "Dear Ana,\nThe figures are here."


DAY = calendar(meeting("Plan, and review", at("10:00")), meeting("Acme call", at("15:00")))


def living(*tastes, **more):
    life = Life({"a.ics": DAY, "todo.txt": b"Pay rent due:2026-06-01"}, **more)
    life.simulation.tell(*(PreferenceLearned(preference=each) for each in tastes))
    return life


def test_the_morning_brief_is_restyled():
    [brief] = (card for card in living(AS_BULLETS).until("08:30").cards() if "Monday" in card.title)

    assert brief.prediction.splitlines() == [
        *("2 meetings today:", "- 10:00 Plan, and review", "- 15:00 Acme call"),
        *("", "- Due today: Pay rent."),
    ]


def styles(life):
    request = calls(life.until("09:45"))[-1].data
    contexts = request.context, request.shareable_context or request.context
    return [sorted(json.loads(context).get("style", ())) for context in contexts]


def test_the_twin_is_told_our_tastes_and_those_of_whoever_comes_up():
    recalled = taste("length", "shorter", plugin="crm", company="Acme")
    others = taste("emoji", "some", company="Globex"), taste("greeting", "none", plugin="mail")
    life = living(AS_PROSE, recalled, *others, settings=WITH_A_MODEL, twin=silent_twin)

    assert styles(life) == [["Use prose.", "Use shorter."]] * 2


def test_a_hosted_twin_is_not_told_what_may_come_from_a_local_only_source():
    secret = taste("distilled", "tact", local_only=True)
    life = living(AS_PROSE, CUSTOMER, secret, settings=WITH_A_MODEL, twin=silent_twin)
    assert styles(life)[1] == ["Use customer.", "Use prose."]

    life = living(AS_PROSE, CUSTOMER, secret, settings=WITH_A_MODEL, twin=silent_twin)
    life.simulation.tell(SourceSharingChanged(source_id="todo.txt", local_only=True))
    assert styles(life) == [["Use customer.", "Use prose.", "Use tact."], ["Use prose."]]
