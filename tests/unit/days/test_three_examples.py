"""A meeting, a commute and a focus session, each from what its sources really send."""

from datetime import timedelta

from crosspoll_collector.connectors import github, openclaw, weather
from tests.support import errands
from tests.support.calendars import calendar, meeting
from tests.support.github import FakeGitHub, pull_request
from tests.support.open_meteo import FakeOpenMeteo
from tests.support.openclaw import write_transcript
from tests.unit.collector.samples import at
from tests.unit.days.life import ME, Life

OFFICE = {"lat": 40.7506, "lon": -73.9935, "acc": 20}
SARAH = (f"ORGANIZER:mailto:{ME}", "ATTENDEE;CN=Sarah Chen:mailto:sarah@example.com")


async def test_a_meeting_card_recalls_the_last_discussion_and_offers_to_prepare(tmp_path):
    yesterday = at("16:00")
    turns = [
        (yesterday, "user", "Sarah wants to go over the Q3 budget tomorrow."),
        (yesterday + timedelta(minutes=1), "assistant", "Noted."),
    ]
    write_transcript(tmp_path, turns)
    talk = await errands.read(openclaw.CONNECTOR, {"folder": str(tmp_path)}, now=at("09:00", day=1))
    earlier = [at("10:00", day=-back) + timedelta(hours=back % 7) for back in range(40, 0, -3)]
    entries = (meeting("1:1", t, *SARAH, uid=str(t)) for t in (*earlier, at("10:00", day=1)))
    life = Life({"work.ics": calendar(*entries)}, start="2026-04-21 00:00")
    for start in earlier:
        life.until(f"{start - timedelta(minutes=10):%F %R}").did("review notes")
    life.until("2026-06-02 09:00").connect("openclaw", talk).until("09:46")

    [card] = [card for card in life.cards() if card.delivered_at > at("09:00", day=1)]
    assert (card.delivered_at, card.title) == (at("09:45", day=1), "1:1 at 10:00")
    assert "With Sarah, you last discussed Q3 budget" in card.prediction
    assert (card.action.type, card.action.payload["query"]) == ("prepare", "Q3 budget")
    assert card.action.payload["notes"] == [f"Mon 1 Jun at 16:00: “{turns[0][2]}”"]
    assert {"calendar", "conversation history", "routines"} == set(card.based_on)
    assert [channel for channel, _ in life.targets(card)] == ["acc"]


async def leaving_the_office(*pushed):
    with FakeOpenMeteo(now=at("17:00", day=4)) as sky:
        sky.rain_from = at("18:00", day=4)
        options, config = {"at": "40.75,-73.99"}, {"open_meteo_url": sky.url}
        forecast = await errands.read(weather.CONNECTOR, options, now=sky.now, config=config)
    life = Life({}, start="2026-06-05 09:00").listening("watch")
    life.owntracks(_type="transition", event="enter", desc="Office", **OFFICE)
    life.until("17:00").connect("weather", forecast).until("17:29").push(*pushed)
    life.until("17:30").owntracks(_type="transition", event="leave", desc="Office", **OFFICE)
    return life.until("17:31")


async def test_rain_on_the_commute_reaches_the_watch_and_the_glasses():
    traffic = {"type": "signal", "name": "traffic", "text": "I-95 is 10 min faster than usual"}
    life = await leaving_the_office(traffic)

    [card] = life.cards()
    assert card.prediction == (
        "Rain from 18:00, while you are on your way. I-95 is 10 min faster than usual."
    )
    assert (card.action.type, card.action.payload) == ("notify", {"weather": True, "traffic": True})
    assert life.targets(card) == [("watch", "haptic_notification"), ("visionclaw", "voice_brief")]
    assert any("Open-Meteo" in basis for basis in card.based_on)


async def test_traffic_is_mentioned_only_if_it_was_pushed():
    [card] = (await leaving_the_office()).cards()

    assert card.prediction == "Rain from 18:00, while you are on your way."
    assert card.action.payload == {"weather": True, "traffic": False}


async def test_after_three_pomodoros_the_laptop_offers_the_waiting_reviews():
    with FakeGitHub() as hub:
        hub.pull_requests = [pull_request(142, "Fix the cart"), pull_request(147, "Add search")]
        waiting = await errands.read(github.CONNECTOR, {"token": hub.token}, config=hub.config)
    steps = ((0, "pomodoro"), (30, "pomodoro"), (60, "pomodoro"), (65, "break"), (85, "review PRs"))
    starts = (
        at("09:00", day=-back) + timedelta(minutes=back * 97 % 420) for back in range(35, 0, -1)
    )
    history = [(start + timedelta(minutes=m), what) for start in starts for m, what in steps]
    life = Life({"github": waiting}, start="2026-06-03 00:00").imported(history)
    life.until("13:00").listening("macos").did("pomodoro").until("13:30").did("pomodoro")
    life.until("14:00").did("pomodoro").until("14:04")

    [card] = [card for card in life.cards() if card.delivered_at >= at("14:00", day=2)]
    assert "2 reviews are waiting" in card.prediction
    assert "or take a break" in card.prediction
    assert (card.action.type, card.action.payload) == ("suggest", {"prs": ["#142", "#147"]})
    assert card.metadata.pattern_ids
    assert life.targets(card) == [("macos", "notification_center")]
