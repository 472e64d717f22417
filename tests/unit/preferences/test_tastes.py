"""A taste's life."""

from datetime import timedelta

import pytest

from crosspoll_common.testing import given
from crosspoll_events.envelope import Retention, new_input
from crosspoll_events.preferences import (
    PreferenceLearned,
    PreferenceRetired,
    PreferenceReviewed,
    PreferencesReset,
)
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.tastes import InForce
from crosspoll_preferences.rules import RULES
from crosspoll_preferences.tastes import MOST_TASTES
from tests.support.predictions import NOON
from tests.unit.preferences.hooks import (
    BULLETS,
    PROSE,
    TABLE,
    corrections,
    guided,
    hook,
    in_force,
    learner,
    named,
    reported,
    runs,
    standing,
)

TABLES, PLAIN = "Prefers tables", "Prefers prose"


def review(scenario, description, **verdict):
    key = named(scenario, description).id
    return scenario.when(PreferenceReviewed(preference_id=key, **verdict))


def test_it_is_a_candidate_until_the_third_correction_and_then_applies_with_a_notice():
    scenario = learner(corrections(PROSE, TABLE, 2))
    assert (standing(scenario), guided(scenario).instructions) == ({TABLES: ("candidate", 0)}, ())

    scenario.when(reported(corrections(PROSE, TABLE, 1, hour=1))).then(PreferenceLearned)
    assert guided(scenario).instructions == ("Lay it out as a table.",)
    assert guided(scenario).notices == ('[Intel] Applying learned preference: "Prefers tables"',)
    assert guided(scenario, command="send") == guided(scenario, plugin="crm")
    assert guided(scenario, plugin="crm").instructions == ()


def test_a_hook_that_is_logged_twice_counts_once():
    twice = corrections(PROSE, TABLE, 2)

    assert named(learner(twice, twice).when(reported(twice)), TABLES).observations == 2


def test_a_later_contrary_taste_weakens_the_earlier_and_then_replaces_it():
    scenario, seen = learner(corrections(PROSE, TABLE)), []
    for hour in (1, 2, 3):
        scenario.when(reported(corrections(TABLE, PROSE, 1, hour=hour)))
        seen.append(standing(scenario)[TABLES])

    assert seen == [("active", 0.6), ("candidate", 0.4286), ("rejected", 0)]
    assert in_force(scenario) == [PLAIN]
    assert in_force(scenario.when(reported(corrections(PROSE, TABLE, hour=4)))) == [TABLES]


def test_three_corrections_replace_a_taste_however_well_attested_or_approved():
    scenario = review(learner(corrections(PROSE, TABLE, 40)), TABLES, approved=True)
    scenario.after(days=7).when(reported(corrections(TABLE, PROSE, hour=24 * 8)))

    scenario.then(PreferenceRetired, PreferenceLearned)
    assert in_force(scenario) == [PLAIN]


def test_later_goes_by_when_it_happened_and_not_by_when_it_was_reported():
    earlier, later = corrections(PROSE, TABLE), corrections(TABLE, PROSE, hour=5)

    assert in_force(learner(later, earlier)) == [PLAIN]
    assert in_force(learner(later).when(reported(earlier))) == [PLAIN]


def test_unchanged_output_confirms_unless_a_correction_follows():
    ran = [hook("post_command", 600, outcome="success")]
    scenario = learner(corrections(PROSE, TABLE), corrections(TABLE, TABLE, 1, hour=1), ran)
    assert named(scenario, TABLES).confirmations == 5

    scenario.when(reported([hook("correction", 605, original=TABLE, edited=BULLETS)]))
    assert (named(scenario, TABLES).confirmations, named(scenario, TABLES).rejections) == (4, 1)


def test_output_does_not_confirm_a_candidate_which_it_was_not_written_under():
    ran = [hook("post_command", minute, outcome="success") for minute in (100, 200, 300)]

    assert in_force(learner(corrections(PROSE, TABLE, 2), ran)) == []


def test_a_term_that_is_left_standing_is_not_always_replaced():
    swaps = corrections("The client paid.", "The customer paid.")
    scenario = learner(swaps)
    assert guided(scenario).instructions == ('Say "customer" instead of "client".',)

    scenario.when(reported(corrections("The client paid 5.", "The client paid 6.", 4, hour=1)))
    assert standing(scenario) == {"Prefers 'customer' to 'client'": ("rejected", 0.2727)}


def test_a_greeting_is_named_once_three_agree():
    added = [corrections(PROSE, f"{word} Ana,\n{PROSE}", 1) for word in ("Dear", "Hi", "Hi")]
    scenario = learner(*added)
    assert guided(scenario).instructions == ("Open with a greeting.",)

    scenario.when(reported(corrections(f"Dear Bo,\n{PROSE}", f"Hi Bo,\n{PROSE}", 1, hour=1)))
    assert guided(scenario).instructions == ('Open with a greeting: "Hi".',)


@pytest.mark.parametrize(
    ("approved", "more", "result"),
    [
        (True, corrections(TABLE, PROSE, 2, hour=1), ("approved", 1)),
        (False, corrections(PROSE, TABLE, 9, hour=1), ("rejected", 0)),
    ],
)
def test_a_review_stands(approved, more, result):
    scenario = review(learner(corrections(PROSE, TABLE, 1)), TABLES, approved=approved)

    assert standing(scenario.when(reported(more)))[TABLES] == result


def test_a_taste_for_everywhere_gives_way_to_a_plugins_own():
    scenario = learner(corrections(PROSE, TABLE), corrections(TABLE, PROSE, plugin="crm"))
    review(scenario, TABLES, approved=True, everywhere=True)

    assert guided(scenario, plugin="news").instructions == ("Lay it out as a table.",)
    assert [line[:14] for line in guided(scenario, plugin="crm").instructions] == ["Write in prose"]


def test_a_taste_for_everywhere_can_win_back_the_plugin_that_it_came_from():
    scenario = learner(corrections(PROSE, TABLE))
    review(scenario, TABLES, approved=True, everywhere=True)
    scenario.when(reported(corrections(TABLE, PROSE, hour=1), corrections(PROSE, TABLE, hour=2)))

    assert guided(scenario).instructions == ("Lay it out as a table.",)


def test_approving_a_taste_for_everywhere_ends_its_contrary_where_it_came_from():
    scenario = learner(corrections(TABLE, PROSE), corrections(PROSE, TABLE, 1, hour=1))
    review(scenario, TABLES, approved=True, everywhere=True)

    assert guided(scenario).instructions == ("Lay it out as a table.",)


def test_a_command_that_is_corrected_while_it_runs_confirms_nothing():
    def run(minute):
        return [hook("pre_command", minute), hook("post_command", minute + 2, outcome="success")]

    contrary = hook("correction", 71, original=TABLE, edited=PROSE)
    scenario = learner(corrections(PROSE, TABLE), run(60), run(70), [contrary])

    tables = named(scenario, TABLES)
    assert (tables.confirmations, tables.rejections) == (3 + 1, 1)


def test_a_taste_about_a_company_is_recalled_in_any_plugin_when_it_comes_up():
    for_acme = corrections(PROSE, TABLE, 8, hour=1, company="Acme Inc.")
    scenario = learner(
        corrections(TABLE, PROSE), for_acme, corrections(TABLE, PROSE, 1, hour=2, company="ACME")
    )

    for plugin in ("mail", "crm"):
        recalled = guided(scenario, plugin, about="A call with ana@acme.com")
        assert recalled.instructions == ("For Acme Inc.: Lay it out as a table.",)
        assert [(m.category, m.confidence) for m in recalled.memories] == [("preference", 80)]
    assert guided(scenario, about="Acmesoft").notices[0].endswith('"Prefers prose"')


def test_a_local_only_taste_is_recalled_in_its_own_plugin_alone():
    scenario = learner(corrections(PROSE, TABLE, contact="Ana", local_only=True))

    assert [len(guided(scenario, p, about="Ana").instructions) for p in ("mail", "crm")] == [1, 0]


def test_what_is_done_for_three_contacts_is_done_for_anyone():
    two = [corrections(PROSE, TABLE, 3, contact=name) for name in ("Ana", "Ben")]
    scenario = learner(*two)
    assert guided(scenario).instructions == ()

    scenario.when(reported(corrections(PROSE, TABLE, 1, hour=1, contact="Cem")))
    assert guided(scenario).instructions == ("Lay it out as a table.",)


def test_another_service_can_follow_what_is_in_force_from_the_events_alone():
    scenario, follower = given(RULES, now=NOON), InForce()
    for hour, edit in enumerate([(PROSE, TABLE), (TABLE, BULLETS)]):
        scenario.when(reported(corrections(*edit, hour=hour, plugin="crosspoll", command="briefs")))
        for data in scenario.decisions:
            follower.evolve(new_input(data, user="owner", time=NOON, source="preferences"))

    assert [taste.value for taste in follower.tastes_for("any brief")] == ["bullets"]


def test_a_reset_forgets_one_pattern_one_plugin_or_all():
    scenario = learner(corrections(PROSE, TABLE), corrections(TABLE, PROSE, plugin="a"), runs("ab"))
    scenario.when(reported(runs("cd", hour=9)))

    one = PreferencesReset(preference_id=named(scenario, "c run → d run").id)
    assert in_force(scenario.when(one)) == [PLAIN, TABLES, "a run → b run"]
    assert in_force(scenario.when(PreferencesReset(plugin="a"))) == [TABLES]
    scenario.when(PreferencesReset()).then(PreferenceRetired)
    assert "Sales" not in scenario.state.dump()


def test_all_but_a_review_goes_with_age():
    old = corrections(PROSE, TABLE, company="Acme"), runs("ab", contact="Acme")
    scenario = review(learner(*old, corrections(TABLE, PROSE)), PLAIN, approved=True)

    before = dict.fromkeys(Retention, NOON + timedelta(days=1))
    RULES.forget(scenario.state, HistoryExpired(before=before))
    assert list(standing(scenario)) == [PLAIN]
    assert "Acme" not in scenario.state.dump()


def test_a_flood_of_candidates_does_not_push_out_what_is_in_force():
    flood = [corrections(PROSE, TABLE, 1, hour=1, command=f"c{n}") for n in range(MOST_TASTES + 9)]
    scenario = learner(corrections(TABLE, PROSE), *flood)

    assert (len(scenario.state.tastes.known), in_force(scenario)) == (MOST_TASTES, [PLAIN])
