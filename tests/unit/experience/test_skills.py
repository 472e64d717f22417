"""A skill is distilled, validated, used, tracked and retired."""

from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from crosspoll_analyst.switchboard import learned_pack
from crosspoll_cli.commands import experience as command
from crosspoll_events.cases import Exchange
from crosspoll_events.experience import (
    SkillEditionDropped,
    SkillRestored,
    SkillRetired,
    SkillsChanged,
)
from crosspoll_events.learning import LearningEnded, LearningStarted
from crosspoll_events.packs import Domain
from tests.unit.analyst.casework import analyst
from tests.unit.experience.history import (
    FINANCE,
    GENERAL,
    MORTGAGES,
    closed,
    learn,
    new_case,
    result_of,
    route_for,
)

QUESTION = "Mortgage holidays?"


def liked(**habit):
    return [closed(question, 5, **habit) for question in MORTGAGES]


def skilled(cases, **settings):
    person = analyst(**settings)
    learn(person, "skills", cases)
    return person


def skills_of(person):
    return person.state.experience.skills


def uses(person, *ratings, **more):
    """Later cases, routed with what is known now."""
    lessons, at = new_case(person).lessons, person.after(hours=1).now
    person.after(hours=1)
    return [closed(QUESTION, rating, lessons=lessons, at=at, **more) for rating in ratings]


def test_a_mode_that_the_person_keeps_choosing_for_a_subject_changes_its_route():
    person = analyst()
    assert route_for(person, QUESTION).execution_mode == "solo"

    ended = learn(person, "skills", liked(mode="deep"))

    [skill] = skills_of(person)
    assert (skill.trigger_patterns, skill.distilled_from) == (("mortgage",), 3)
    assert (str(skill.validation), "verifier" in skill.recommended_agents) == ("2 of 2", True)
    assert ended.changes == (f"Learned the skill {skill.id}, which takes deep mode.",)
    route = route_for(person, QUESTION)
    assert (route.execution_mode, route.skills) == ("deep", (skill.id,))
    assert route.reasons == (f"the skill {skill.id} takes deep mode",)
    assert route_for(person, "Bank holidays?").execution_mode == "solo"


def test_a_skill_yields_to_the_person_to_the_need_for_depth_and_to_the_setting():
    cases = liked(mode="standard")
    person = skilled(cases)
    routes = [
        route_for(person, QUESTION),
        route_for(person, QUESTION, mode="solo"),
        route_for(person, QUESTION, FINANCE),
        route_for(person, "Mortgage scam?"),
        route_for(person, QUESTION, simulate=True),
        route_for(skilled(cases, learning__steer="off"), QUESTION),
    ]
    assert [(each.execution_mode, len(each.skills)) for each in routes] == [
        *(("standard", 1), ("solo", 0), ("deep", 0), ("deep", 0), ("deep", 0), ("solo", 0))
    ]


def test_a_site_that_good_answers_keep_citing_is_preferred():
    person = skilled(liked(sites=["www.lender.org"]))
    assert route_for(person, QUESTION).preferred_sites == ("lender.org",)
    assert route_for(person, "Bank holidays?").preferred_sites == ()


def test_a_pack_that_the_person_keeps_choosing_takes_what_no_pack_claims():
    person = skilled(liked(pack="law"))
    work, general = new_case(person, QUESTION), new_case(person, QUESTION, pack="general")
    assert learned_pack(work.case.opened, GENERAL, work.lessons) == "law"
    assert learned_pack(work.case.opened, FINANCE, work.lessons) == ""
    assert learned_pack(general.case.opened, GENERAL, work.lessons) == ""
    route = route_for(person, QUESTION, Domain(pack="law", by="choice"))
    assert route.reasons[1] == f"the skill {route.skills[0]} uses the law pack"


EARLIER = [Exchange(question=QUESTION, summary="")]
NO_GROUNDS = {
    "too few": lambda: liked(mode="deep")[:4],
    "later ones failed": lambda: (
        liked(mode="deep") + [closed(QUESTION, 1, mode="deep") for _ in range(2)]
    ),
    "the habit was dropped": lambda: liked(mode="deep") + [closed(QUESTION, 1) for _ in range(3)],
    "nobody chose it": liked,
    "cited on any subject": lambda: (
        liked(sites=["wiki.org"]) + [closed(f"{c * 4}?", sites=["wiki.org"]) for c in "bcdfg"]
    ),
    "only a way of asking": lambda: [closed(f"Explain {c * 4}", mode="deep") for c in "bcdfgh"],
    "one case's words": lambda: [closed("And so?", mode="deep", earlier=EARLIER) for _ in range(6)],
}


@pytest.mark.parametrize("why", NO_GROUNDS)
def test_no_skill_is_learned_without_grounds(why):
    assert not skills_of(skilled(NO_GROUNDS[why]()))


def test_a_skill_is_tracked_retired_when_it_stops_helping_and_relearned_only_from_new_cases():
    cases = liked(mode="deep")
    person = skilled(cases)
    learn(person, "skills", cases := cases + uses(person, 5, 1))
    [skill] = skills_of(person)
    assert (skill.status, skill.use_count, skill.success_rate) == ("active", 2, 0.5)

    ended = learn(person, "skills", cases := cases + uses(person, 1, 1, 1))

    assert ended.changes == (
        f"Retired the skill {skill.id}: it helped in 1 of 5 of its latest cases.",
    )
    assert route_for(person, QUESTION).execution_mode == "solo"
    assert not learn(person, "skills", cases).changes
    learn(person, "skills", cases + liked(mode="deep", at=person.after(hours=1).now))
    assert [each.status for each in skills_of(person)] == ["retired", "active"]


@pytest.mark.parametrize(
    ("habit", "later", "status"),
    [
        ({"mode": "deep"}, {"mode": "solo"}, "retired"),
        ({"sites": ["lender.org"]}, {"sites": ["other.org"]}, "retired"),
        ({"sites": ["lender.org"]}, {}, "active"),
    ],
)
def test_good_answers_that_went_another_way_count_against_it(habit, later, status):
    person = skilled(cases := liked(**habit))
    learn(person, "skills", cases + uses(person, 5, 5, 5, 5, **later))
    assert skills_of(person)[0].status == status


def test_one_that_the_person_retires_stays_so_until_they_restore_it():
    person = skilled(cases := liked(mode="deep"))
    [skill], failures = skills_of(person), uses(person, 1, 1, 1, 1)
    [running] = person.when(LearningStarted(run_id="r", task="skills")).jobs

    person.when(SkillRetired(skill_id=skill.id)).then(SkillsChanged)

    person.when(result_of(running, cases, person.now)).then_nothing()
    cases += failures + liked(mode="deep", at=person.after(hours=1).now)
    assert not learn(person, "skills", cases).changes
    assert route_for(person, QUESTION).execution_mode == "solo"

    person.after(hours=1).when(SkillRestored(skill_id=skill.id))

    assert not learn(person, "skills", cases).changes
    assert route_for(person, QUESTION).execution_mode == "deep"
    person.when(SkillRetired(skill_id="unknown")).then_nothing()


def test_deleting_its_cases_takes_its_say_and_then_its_words_even_from_the_log():
    person = skilled(cases := liked(mode="deep"))
    logged = person.decisions[0]

    learn(person, "skills", cases[1:])
    assert route_for(person, QUESTION).execution_mode == "solo"

    learn(person, "skills", cases[3:])
    person.then(SkillsChanged(edition=1), SkillEditionDropped, LearningEnded)
    assert person.decisions[1].deletes == (logged.part_of,)
    assert "mortgage" not in person.state.dump()


def test_the_table_gives_no_rate_for_a_skill_that_was_never_used(monkeypatch, capsys):
    skills = skills_of(skilled(liked(mode="deep")))
    client = SimpleNamespace(skills=lambda: skills)
    monkeypatch.setattr(command, "gateway", lambda: nullcontext(client))
    command.list_skills()
    table = capsys.readouterr().out
    assert ("active" in table, "%" in table) == (True, False)
