"""Trust is earned slowly and lost at once: by plugins, and by our own actions."""

import pytest

from crosspoll_events.actions import ActionRequested
from crosspoll_events.autonomy import AutonomyAsked, AutonomyDecided, AutonomyGranted
from crosspoll_preferences.projection import DECISIONS
from tests.support.predictions import settings
from tests.unit.preferences.hooks import hook, learner, reported
from tests.unit.router.world import World, command

TIMER = command("set_timer", minutes=600)
ALLOWED = {"actions.allow": "set_timer", "safety.min_interval_sec": "0"}


def answers(said, start=0):
    outcomes = {"y": "accepted", "n": "rejected"}
    return [
        hook("decision_point", start + minute, kind="send", outcome=outcomes[each])
        for minute, each in enumerate(said)
    ]


def level(scenario, kind="send"):
    asked = AutonomyAsked(decision_id="d", plugin="mail", kind=kind)
    return scenario.when(asked).then(AutonomyDecided).level


def grant(level, plugin="mail", kind="send"):
    return AutonomyGranted(plugin=plugin, kind=kind, level=level)


def cap(level):
    return settings(preferences={"autonomy_cap": level})


@pytest.mark.parametrize(
    ("said", "earned"),
    [
        ("y" * 4, "ask"),
        ("y" * 5, "suggest"),
        ("y" * 9, "suggest"),
        ("y" * 10, "notify"),
        ("y" * 50 + "n", "ask"),
        ("y" * 50 + "n" + "y" * 4, "ask"),
        ("y" * 50 + "n" + "y" * 10, "notify"),
        ("nn" + "y" * 5, "ask"),
        ("nn" + "y" * 6, "suggest"),
        ("nn" + "y" * 15, "suggest"),
        ("nn" + "y" * 16, "notify"),
    ],
)
def test_a_level_takes_both_confidence_and_observations(said, earned):
    scenario = learner(answers(said), before=[cap("silent")])

    assert (level(scenario), level(scenario, "delete")) == (earned, "ask")


def test_acceptances_from_before_a_rejection_do_not_undo_it_by_arriving_late():
    scenario = learner(answers("n", start=100)).when(reported(answers("y" * 30)))

    assert level(scenario) == "ask"


def test_silence_takes_approval_and_a_raised_cap_and_ends_with_one_rejection():
    scenario = learner().when(grant("silent"))
    assert level(scenario) == "notify"
    assert [level(scenario.when(cap(c))) for c in ("suggest", "silent")] == ["suggest", "silent"]
    assert level(scenario.when(reported(answers("ny")))) == "ask"


def accept_timers(world, times):
    for number in range(times):
        world.answer(world.propose(f"t{number}", confidence=1, action=TIMER)).wait(minutes=20)
    return world


def runs_unasked(world, key):
    card = world.propose(key, confidence=1, action=TIMER)
    return any(e.data.card_id == card for e in world.simulation.events(ActionRequested))


@pytest.mark.parametrize(
    ("chosen", "accepted", "unasked"),
    [
        (ALLOWED, 9, False),
        (ALLOWED, 10, True),
        ({}, 10, False),
        (ALLOWED | {"preferences.autonomy_cap": "Suggest"}, 10, False),
    ],
)
def test_our_own_command_earns_the_right_to_run_unasked(monkeypatch, chosen, accepted, unasked):
    world = accept_timers(World(monkeypatch, **chosen), accepted)

    assert runs_unasked(world, "next") == unasked
    assert len(world.simulation.rows(DECISIONS)) == accepted + 1


@pytest.mark.parametrize(("reason", "unasked"), [(None, False), ("bad_timing", True)])
def test_dismissing_its_card_drops_a_command_to_ask(monkeypatch, reason, unasked):
    world = World(monkeypatch, **ALLOWED).tell(grant("notify", "crosspoll", "set_timer"))
    world.answer(world.propose("doubtful", action=TIMER), "dismiss", reason=reason)

    assert runs_unasked(world, "next") == unasked


def test_an_undo_is_logged_against_the_decision_that_it_undoes(monkeypatch):
    world = World(monkeypatch, **ALLOWED).tell(grant("notify", "crosspoll", "set_timer"))
    world.propose(confidence=1, action=TIMER)
    world.answer(world.cards()[-1].id)

    [row] = world.simulation.rows(DECISIONS)
    assert (row["kind"], row["level"], row["answer"]) == ("set_timer", "notify", "rejected")


def test_a_silent_run_is_told_of_only_if_it_fails(monkeypatch):
    world = World(monkeypatch, **ALLOWED | {"preferences.autonomy_cap": "silent"})
    world.tell(grant("silent", "crosspoll", "set_timer"))
    assert runs_unasked(world, "a")
    world.propose("b", confidence=1, action=command("set_timer", minutes=-1))

    assert [each.title for each in world.deliveries()] == ["Not done (unasked): Card b"]


def test_a_plugins_autonomy_is_not_ours(monkeypatch):
    world = World(monkeypatch, **ALLOWED).tell(grant("notify", "mail", "set_timer"))

    assert not runs_unasked(world, "a")
