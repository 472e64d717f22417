from crosspoll_events.observations import Fix, GeoPoint
from tests.unit.whereabouts.town import DAY, GYM, HOME, HOUR, OFFICE, ZONE, at


def test_a_stay_is_told_once_it_has_lasted_and_stamped_with_its_start(me):
    assert me.fix(0, HOME) + me.fix(5, HOME) == []
    assert me.fix(10, HOME) == [("arrive at place 1", 0)]
    assert me.fix(15, HOME) + me.wait(60) == []
    assert me.fix(70, (900, 0)) == [("leave place 1", 70)]


def test_silence_is_a_stay(me):
    me.fix(0, HOME)
    assert min(me.state.turning_points()) == at(20)
    assert me.wait(19) == []
    assert me.wait(20) == [("arrive at place 1", 0)]


def test_a_fix_tells_of_the_stay_before_it_even_if_nobody_looked(me):
    me.fix(0, HOME)
    assert me.fix(90, GYM) == [("arrive at place 1", 0), ("leave place 1", 90)]


def test_silence_after_a_fix_at_speed_is_a_tunnel(me):
    me.fix(0, HOME, speed_mps=20)
    assert me.context(1).commuting
    assert me.wait(60) + me.fix(61, OFFICE, speed_mps=20) == []


def test_passing_a_known_place_is_no_arrival(me):
    me.stay(0, 60, GYM)
    me.stay(70, 120, HOME)
    me.fix(130, (1000, 0))
    assert me.fix(133, GYM) + me.fix(136, GYM) + me.fix(139, (4000, 0)) == []
    assert me.context(139).commuting


def test_late_repeated_and_impossible_fixes_change_nothing(me):
    me.stay(0, 60, HOME)
    before = me.state.model_copy(deep=True)
    assert me.fix(30, OFFICE) + me.fix(60, OFFICE) + me.fix(70) == []
    me.state.take_fix(Fix(time=at(80), point=GeoPoint(lat=0, lng=0)), ZONE)
    me.state.take_fix(Fix(time="9999-12-31T23:00Z", region="Mars"), ZONE)
    assert me.state == before


def test_queued_fixes_undo_a_place_that_was_only_a_lost_signal(me):
    me.fix(0, HOME)
    me.wait(30)
    assert me.fix(2, (900, 0)) == [("leave place 1", 2)]
    assert me.labels() == []


def test_jitter_a_stray_and_a_rough_fix_change_nothing_that_is_shown(me):
    me.stay(0, 60, HOME)
    shown = me.context(60), me.state.near()
    for minute, where, accuracy in [
        (61, (140, 0), 10),
        (62, (300, 0), 10),
        (63, HOME, 10),
        (64, (2000, 0), 1500),
        (65, (300, 0), 180),
        (66, (900_000, 0), 10),
        (67, HOME, 10),
    ]:
        assert me.fix(minute, where, accuracy_m=accuracy) == []
        assert (me.context(minute), me.state.near()) == shown


def test_a_second_fix_or_silence_confirms_a_short_move(me):
    me.stay(0, 60, HOME)
    assert me.fix(61, (300, 0)) == []
    assert me.fix(62, (320, 0)) == [("leave place 1", 61)]
    me.wait(100)
    me.fix(101, (620, 0))
    assert me.wait(121) == [("leave place 2", 101), ("arrive at place 3", 101)]


def test_a_rough_fix_from_another_town_ends_the_stay_and_moves_the_weather(me):
    me.stay(0, 60, HOME)
    assert me.fix(120, (0, 55_000), accuracy_m=3000) == [("leave place 1", 120)]
    assert me.wait(300) == []
    assert me.state.near() == GeoPoint(lat=41.2, lng=-74.0)


def test_a_phone_that_says_nothing_for_days_is_nowhere(me):
    me.stay(0, 60, HOME)
    assert me.wait(4 * DAY) == []
    assert (me.context(4 * DAY).label, me.context(4 * DAY).current) == (None, None)
    assert list(me.state.turning_points()) == []


def test_a_crossing_counts_at_once_and_only_once(me):
    assert me.fix(0, region="Home", crossing="enter") == [("arrive home", 0)]
    assert me.fix(0, region="Home", crossing="enter") == []
    assert me.fix(5, region="home", crossing="enter") == []
    assert me.fix(60, region="Home", crossing="leave") == [("leave Home", 60)]
    assert me.fix(61, region="Home", crossing="leave") == []


def test_leaving_a_region_is_commuting_until_that_lapses(me):
    assert me.fix(0, region="Office", crossing="leave") == [("leave Office", 0)]
    assert me.context(0).commuting
    assert list(me.state.turning_points()) == [at(HOUR)]
    assert not me.context(HOUR).commuting


def test_arriving_ends_the_commute(me):
    me.fix(0, region="Office", crossing="leave")
    me.fix(20, GYM, region="Gym", crossing="enter")
    context = me.context(20)
    assert (context.label, context.commuting) == ("Gym", False)
    assert [place.label for place in context.recent_places] == ["Gym", "Office"]


def test_a_fix_at_the_edge_just_after_leaving_is_no_return(me):
    me.fix(0, OFFICE, region="Office", crossing="enter")
    me.fix(60, OFFICE, region="Office", crossing="leave")
    assert me.fix(61, OFFICE) + me.wait(90) == []
    assert (me.context(90).label, me.context(90).commuting) == (None, True)


def test_a_crossing_counts_though_a_later_fix_overtook_it(me):
    me.fix(0, OFFICE, region="Office", crossing="enter")
    me.fix(61, (6120, 2000))
    assert me.fix(60, region="Office", crossing="leave") == [("leave Office", 60)]


def test_a_departure_seen_by_position_is_not_told_again_by_the_crossing(me):
    me.fix(0, OFFICE, region="Office", crossing="enter")
    assert me.fix(60, (5000, 2000)) == [("leave Office", 60)]
    assert me.fix(62, (4500, 2000), region="Office", crossing="leave") == []


def test_leaving_one_region_while_in_another_changes_nothing(me):
    me.fix(0, OFFICE, region="Office", crossing="enter")
    assert me.fix(60, (6150, 2000), region="Canteen", crossing="enter") == [
        ("leave Office", 60),
        ("arrive at Canteen", 60),
    ]
    assert me.fix(62, (6350, 2000), region="Office", crossing="leave") == []
    assert (me.context(62).label, me.context(62).commuting) == ("Canteen", False)


def test_a_region_names_the_place_that_was_discovered_there(me):
    me.stay(0, 60, OFFICE)
    assert me.fix(70, OFFICE, region="Office") == []
    assert (me.labels(), me.state.renamed) == (["Office"], {"place 1": "Office"})


def test_being_in_a_region_shows_at_once_but_has_to_last_to_be_an_arrival(me):
    assert me.fix(0, OFFICE, region="Office") == []
    assert me.context(0).label == "Office"
    assert me.wait(10) == [("arrive at Office", 0)]
