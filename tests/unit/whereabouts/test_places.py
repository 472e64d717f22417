import pytest

from crosspoll_events.places import PlaceNamed
from tests.unit.whereabouts.town import DAY, GYM, HOME, OFFICE, at, point, visit, working_days

NEW_HOME = (-9000, 0)


def test_nights_make_home_and_weekday_hours_make_work(me):
    me.imports(working_days(0, 1))
    assert me.labels() == ["place 1", "place 2"]
    assert me.imports(working_days(1, 3))[2][0] == "arrive home"
    assert me.state.renamed == {"place 1": "work", "place 2": "home"}


def test_a_guess_never_replaces_a_name_or_takes_one(me):
    me.state.name(PlaceNamed(label="Studio", point=point(OFFICE)))
    me.state.name(PlaceNamed(label="Home", point=point(GYM)))
    me.imports(working_days(0, 5))
    assert me.labels() == ["Studio", "Home", "place 3"]
    assert [me.state.is_workplace(label) for label in me.labels()] == [True, False, False]


@pytest.mark.parametrize(
    ("label", "expected"), [("Office", True), ("work", True), ("post office", False), ("", False)]
)
def test_a_name_can_make_a_workplace(me, label, expected):
    assert me.state.is_workplace(label) is expected


def test_working_from_home_makes_no_workplace_of_the_cafe(me):
    for day in range(0, 28 * DAY, DAY):
        me.imports([visit(day + 600, day + 690, GYM), visit(day + 700, day + DAY + 590, HOME)])
    assert me.labels() == ["place 1", "home"]


def test_home_follows_a_move_whichever_is_imported_first(me):
    me.imports(working_days(100, 30, home=NEW_HOME))
    me.imports(working_days(0, 100))
    assert me.state.find("home").reaches(point(NEW_HOME))
    me.imports(working_days(130, 60))
    assert me.state.find("home").reaches(point(HOME))
    assert not me.state.renamed.keys() & set(me.labels())


def test_a_device_knows_better_than_a_guess_where_home_is(me):
    me.imports(working_days(0, 5))
    me.fix(9 * DAY, NEW_HOME, region="Home", crossing="enter")
    assert me.labels() == ["work", "place 2", "Home"]


def test_an_export_labels_places_and_a_chain_gets_its_name_once(me):
    me.imports(
        [visit(0, 9, HOME, "home"), visit(20, 29, GYM, "Deli"), visit(40, 49, OFFICE, "Deli")]
    )
    assert me.labels() == ["home", "Deli", "place 3"]


def test_importing_twice_changes_nothing(me):
    visits = working_days(0, 200)
    assert len(me.imports(visits[200:]) + me.imports(visits[:200])) == 800
    before = me.state.model_copy(deep=True)
    assert me.imports(visits) == []
    assert me.state == before


def test_an_import_neither_moves_the_person_nor_repeats_what_a_device_told(me):
    me.stay(0, 60, GYM)
    me.stay(90, 120, HOME)
    before = me.context(120)
    visits = [visit(-200, -100, OFFICE), visit(2, 70, GYM), visit(88, 120, HOME)]
    assert me.imports(visits) == [("arrive at place 3", -200), ("leave place 3", -100)]
    assert me.context(120) == before


def test_every_former_label_leads_to_the_present_one(me):
    me.stay(0, 60, GYM)
    me.state.name(PlaceNamed(label="pool", was="PLACE 1"))
    me.state.name(PlaceNamed(label="gym", was="pool"))
    me.state.name(PlaceNamed(label="spa", was="nowhere"))
    assert me.state.renamed == {"place 1": "gym", "pool": "gym"}
    assert me.fix(70, HOME) == [("leave gym", 70)]


def test_a_renamed_region_is_still_the_same_place(me):
    me.fix(0, region="Office", crossing="enter")
    me.state.name(PlaceNamed(label="Acme", was="office"))
    assert me.fix(60, region="Office", crossing="leave") == [("leave Acme", 60)]


def test_naming_a_place_after_another_merges_them(me):
    me.stay(0, 60, GYM)
    me.stay(70, 120, OFFICE)
    me.state.name(PlaceNamed(label="Place 1", was="place 2"))
    [place] = me.state.places
    assert (place.visits, me.context(120).label) == (2, "Place 1")
    assert len(me.context(120).recent_places) == 1


def test_naming_a_place_home_corrects_a_wrong_guess(me):
    me.imports([*working_days(0, 5), visit(6 * DAY, 6 * DAY + 60, NEW_HOME)])
    me.state.name(PlaceNamed(label="home", was="place 3"))
    assert me.state.find("home").reaches(point(NEW_HOME))


def test_a_forgotten_place_is_not_spoken_of_again(me):
    me.stay(0, 60, GYM)
    me.state.forget("nowhere")
    me.state.forget("Place 1")
    assert (me.context(60).label, me.context(60).recent_places) == (None, ())
    assert me.fix(70, GYM) + me.fix(80, HOME) == []


def test_retention_drops_positions_and_then_unnamed_places(me):
    me.state.name(PlaceNamed(label="gym", point=point(GYM)))
    me.stay(0, 60, HOME)
    me.fix(70, OFFICE, speed_mps=20)
    me.state.expire(at(100), at(0))
    assert (me.state.near(), me.state.stay, me.labels()) == (None, None, ["gym", "place 2"])
    me.state.expire(at(100), at(100))
    assert me.labels() == ["gym"]


def test_the_least_visited_unnamed_places_make_room(me):
    me.state.name(PlaceNamed(label="gym", point=point(GYM)))
    me.imports(working_days(0, 5))
    for batch in (range(500), range(500, 1000)):
        me.imports(
            [visit(9 * DAY + n * 30, 9 * DAY + n * 30 + 20, (0, 400 * n + 400)) for n in batch]
        )
    assert len(me.labels()) == 200
    assert {"gym", "home", "place 1003"} <= set(me.labels())
    assert len(me.state.model_dump_json(exclude_none=True)) < 60_000
