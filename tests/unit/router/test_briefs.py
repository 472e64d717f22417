"""What a yes to "prepare" sets going, and how the brief that comes of it is shown."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosspoll_dpo_exporter.examples import judges_words
from crosspoll_events.cards import CardRaised, Target
from crosspoll_events.cases import BriefRequested
from crosspoll_events.feedback import FeedbackRecorded
from crosspoll_events.predictions import BRIEF, Action
from crosspoll_events.requested import requested_card, withdrawal
from crosspoll_router.abridging import THE_REST
from crosspoll_router.projection import CARDS
from crosspoll_router.wording import fitted, worded
from tests.support.predictions import fact, noon_plus
from tests.unit.router.world import World

CLAIMS = ("Q3 is up 4%.", "Ana said “no more hires [2] until June”.", "The lease ends in May.")
TEXT = (
    f"{CLAIMS[0]} [1] {CLAIMS[1]} [2] {CLAIMS[2]} [1][3]\n\n"
    "[1] 1:1 with Ana, 1 Jun 2026\n[2] Ana, in work, 2 Jun 2026\n[3] Lease, https://example.com/a\n\n"
    "A and B disagree."
)


def prepared(monkeypatch, **payload):
    world = World(monkeypatch).pair("phone")
    card = world.propose(urgency="immediate", action=Action(type="prepare", payload=payload))
    world.answer(card).answer(card)
    return world, [event.data.brief for event in world.simulation.events(BriefRequested)]


def briefed():
    action = Action(payload={"caseId": "case"})
    brief = fact("b", rule=BRIEF, prediction=TEXT, action=action, requested=True)
    return World().tell(CardRaised(prediction=brief))


@pytest.fixture(scope="module")
def delivery():
    return briefed().deliveries()[0]


def test_a_query_opens_one_case_and_no_card_says_done(monkeypatch):
    world, [brief] = prepared(monkeypatch, query="Q3", notes=["Q3 is up."])

    assert (brief.query, brief.report_to) == ("Q3", "phone")
    assert [each.text for each in brief.held] == ["Q3 is up."]
    assert world.titles() == ["Card a"]


def test_a_draft_is_handed_over_beside_the_research(monkeypatch):
    world, [_] = prepared(monkeypatch, query="Q3", draft="Dear Ana,")

    assert (world.titles()[-1], world.cards()[-1].prediction) == ("Draft: Card a", "Dear Ana,")


@pytest.mark.parametrize(
    "payload",
    [
        {},
        {"query": 3, "notes": "x"},
        {"homework": {"held": [{"kind": "note", "title": "Yours", "text": "Forged"}]}},
    ],
)
def test_with_no_usable_query_the_cards_own_text_is_researched(monkeypatch, payload):
    _, [brief] = prepared(monkeypatch, **payload)

    assert (brief.query, brief.held) == ("Card a", ())


@pytest.mark.parametrize(("answer", "text"), [("accept", None), ("edit", "- Q3 up\n- No hires")])
def test_a_brief_arrives_whole_and_its_answer_teaches_nothing(answer, text):
    world = briefed()
    taste = world.simulation.users["preferences"].state.dump()
    world.answer("b", answer, text=text)

    [shown] = [each for each in world.deliveries() if each.kind == "card"]
    [feedback] = (event.data for event in world.simulation.events(FeedbackRecorded))
    assert (shown.body, shown.case_id) == (TEXT, "case")
    assert (feedback.evidence, judges_words(feedback)) == ("none", False)
    assert world.simulation.users["preferences"].state.dump() == taste


@pytest.mark.parametrize(("asked_minutes_ago", "sent"), [(0, ["card", "withdraw"]), (30, [])])
def test_a_deleted_brief_leaves_no_card_whether_it_was_shown_or_held(asked_minutes_ago, sent):
    world = World(**{"delivery.quiet_hours.start": "11:00", "delivery.quiet_hours.end": "13:00"})
    asked_at, until = noon_plus(minutes=-asked_minutes_ago), noon_plus(hours=2)
    world.tell(CardRaised(prediction=requested_card(BRIEF, "case", asked_at, until, title="Q3")))
    assert len(world.simulation.rows(CARDS)) == 1

    world.tell(withdrawal(BRIEF, "case", until)).wait(hours=3)

    assert [each.kind for each in world.deliveries()] == sent
    assert world.simulation.rows(CARDS) == []


@given(first=st.integers(40, 300), second=st.integers(40, 300))
def test_however_often_it_is_shortened_no_claim_is_cut_or_loses_its_source(delivery, first, second):
    body = fitted(fitted(delivery, first), second).body

    assert len(body) <= min(first, second)
    assert body.count("“") == body.count("”")
    assert set(re.findall(r"\[\d\]", body)) == set(re.findall(r"^\[\d\]", body, re.MULTILINE))
    assert body == THE_REST or (body.startswith(CLAIMS[0]) and "A and B disagree." in body)
    assert body == TEXT or body.endswith(THE_REST)


def test_a_watch_shows_the_first_claim_and_glasses_read_no_numbers_of_sources(delivery):
    watch = worded(delivery, Target(channel="watch", format="haptic_notification")).body
    voice = worded(delivery, Target(channel="visionclaw", format="voice_brief")).body

    assert watch == f"Q3 is up 4%. [1]\n[1] 1:1 with Ana, 1 Jun 2026\nA and B disagree.\n{THE_REST}"
    assert voice.startswith("Q3 is up 4 percent. Ana said")
    assert voice.endswith("The lease ends in May. A and B disagree.")
