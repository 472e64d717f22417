"""Every kind of source through the command and the API, on a real stack."""

import json
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from crosspoll_client import ClientError
from crosspoll_client.observations import Did
from tests.support import github, google, todoist
from tests.support.manual import samples
from tests.support.openclaw import write_transcript
from tests.support.stack import wait_for


def now():
    return datetime.now(UTC).replace(microsecond=0)


def frame_of(stack, person, holds):
    """The person's latest frame, once `holds` is true of it."""

    def latest():
        frames = [event["data"]["frame"] for event in stack.events("frame_built", user=person.name)]
        return frames and holds(frames[-1]) and frames[-1]

    return wait_for(latest)


def test_connectors_fill_the_frame_and_their_secrets_stay_out_of_the_log(
    stack, outside, me, tmp_path
):
    soon = now() + timedelta(hours=2)
    outside.github.pull_requests = [github.pull_request(142, "Fix the cart")]
    outside.todoist.tasks = [todoist.task("1", "Pay the rent", "2020-01-01")]
    outside.google.events = [google.event("e", "Budget", soon.isoformat(), soon.isoformat())]
    write_transcript(tmp_path, [(now(), "user", "The Q3 budget is due on Friday.")])
    for kind, options in {
        "github": {"token": outside.github.token},
        "todoist": {"token": outside.todoist.token},
        "google": outside.google.options,
        "openclaw": {"folder": tmp_path},
        "weather": {"at": "52.5163,13.3777"},
    }.items():
        stack.run("source", "add", kind, *(f"{k}={v}" for k, v in options.items()), **me.env)

    frame = frame_of(stack, me, lambda frame: "weather" in frame["environment"])
    assert frame["tasks"]["reviews"][0]["reference"] == "#142"
    assert frame["tasks"]["overdue"][0]["title"] == "Pay the rent"
    assert frame["calendar"]["next"][0]["summary"] == "Budget"
    assert "Q3 budget" in frame["conversation"]["activeTopics"]
    assert outside.weather.requests[-1].query["latitude"] == "52.5"
    assert [source.problem for source in me.client.sources()] == [None] * 5
    logged = json.dumps(stack.events(user=me.name))
    for secret in (
        outside.github.token,
        outside.todoist.token,
        outside.google.options["refresh_token"],
    ):
        assert secret not in logged


def test_a_bad_token_is_explained_and_does_not_replace_a_good_one(stack, outside, me):
    me.client.connect_source("github", {"token": outside.github.token})

    for options, cause in (({"token": "stale"}, "token"), ({}, "is needed")):
        with pytest.raises(ClientError, match=cause):
            me.client.connect_source("github", options)
    with pytest.raises(ClientError, match=r"no connector 'gitlab'.*github"):
        me.client.connect_source("gitlab", {})
    [source] = me.client.sources()
    assert me.client.sync_source(source.id).problem is None


def test_only_an_operator_has_the_server_read_its_own_files(new_person, tmp_path):
    write_transcript(tmp_path, [(now(), "user", "Somebody else's conversation.")])
    guest = new_person(operator=False).client

    with pytest.raises(ClientError):
        guest.connect_source("openclaw", {"folder": str(tmp_path)})
    with pytest.raises(ClientError, match="private or local"):
        guest.connect_source("openclaw", {"url": guest.url, "token": "any"})


def test_owntracks_reports_with_a_token_that_can_do_nothing_else(stack, me):
    added = stack.json("source", "add", "owntracks", **me.env)
    phone = httpx.Client(auth=("phone", added["token"]), trust_env=False)
    office = {"_type": "transition", "lat": 52.5, "lon": 13.4, "desc": "Office", "acc": 10}
    entered = office | {"event": "enter", "tst": int(now().timestamp()) - 3_600}

    for body in (
        entered,
        {"_type": "lwt"},
        office | {"event": "leave", "tst": int(now().timestamp())},
    ):
        assert phone.post(added["url"], json=body).json() == []
    assert phone.post(added["url"], content=b"").json() == []

    location = frame_of(stack, me, lambda frame: frame["location"]["commuting"])["location"]
    assert location["recentPlaces"][0]["label"] == "Office"
    stack.run("places", "name", "office", "Studio", **me.env)
    stack.run("places", "add", "beach", "-33.89,151.27", **me.env)
    assert [place.label for place in me.client.places()] == ["Studio", "beach"]
    assert phone.get(f"{stack.url}/v1/cards").status_code == 403
    me.client.remove_source(added["source"]["id"])
    assert phone.post(added["url"], json=entered).status_code == 401


def test_the_manuals_observations_can_be_pushed(stack, me):
    [lines] = samples("pushing.md", "json")
    soon = f"{now() + timedelta(hours=1):%FT%H}"
    for line in lines.replace("2026-12-04T17", soon).splitlines():
        me.client.call("POST", "/observations", json=json.loads(line))

    frame = frame_of(stack, me, lambda frame: frame["tasks"]["dueSoon"])
    assert frame["routine"]["recent"]
    assert frame["location"]["label"]
    assert frame["conversation"]["lastMessages"]
    assert frame["environment"]["weather"]["wetFrom"]
    assert frame["environment"]["signals"]
    assert frame["calendar"]["next"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"type": "dance"}, "activity"),
        ({"type": "activity", "action": " "}, "blank"),
        ({"type": "activity", "action": "run", "time": "2150-01-01T00:00"}, "in the future"),
        ({"type": "location", "lat": 91, "lng": 0}, "lat"),
        ([{"type": "activity", "action": "run"}] * 501, "at most 500"),
    ],
)
def test_a_bad_observation_is_refused_by_name(me, body, cause):
    with pytest.raises(ClientError, match=cause):
        me.client.call("POST", "/observations", json=body)


def test_an_import_is_learned_once_and_sends_nothing(stack, me, tmp_path):
    usual = now() - timedelta(hours=6)
    rows = [f"{usual - timedelta(days=back):%F %R};walk the dog" for back in range(30)]
    (log := tmp_path / "log.csv").write_text("\r\n".join(["Time;Action", *rows]), "utf-8-sig")

    first = stack.run("import", log, **me.env).stdout
    logged = len(stack.events("activities_reported", "routines_relearned", user=me.name))
    second = stack.json("import", log, **me.env)

    assert "New activities: 30." in first
    assert "walk the dog, 20 of the last 20" in first
    assert second == {"new": 0, "known": 30, "future": 0}
    assert len(stack.events("activities_reported", "routines_relearned", user=me.name)) == logged
    assert me.client.cards() == me.client.cards(held_back=True) == []

    [routine] = me.client.routines().routines
    stack.run("routines", "pause", routine.id[:8], **me.env)
    assert me.client.routines().routines[0].paused
    me.client.push(Did(action="feed the cat"))
    me.client.change_routine(routine.id, "forget")
    assert me.client.routines().routines == ()
    stack.run("replay", "--verify")


def test_a_timeline_teaches_places(stack, me, tmp_path):
    def visit(back):
        start = now() - timedelta(days=back)
        return {
            "startTime": start.isoformat(),
            "endTime": (start + timedelta(hours=1)).isoformat(),
            "visit": {"topCandidate": {"placeLocation": {"latLng": "40.71°, -74.0°"}}},
        }

    export = tmp_path / "Timeline.json"
    export.write_text(json.dumps({"semanticSegments": [visit(back) for back in range(1, 11)]}))

    assert stack.json("import", export, **me.env)["new"] == 10
    assert stack.json("import", export, **me.env)["new"] == 0
    assert [place.visits for place in me.client.places()] == [10]


@pytest.mark.parametrize("typed", ["source add push name=\udcff", "places forget \udcff"])
def test_a_name_that_is_not_text_gets_a_message(stack, me, typed):
    assert stack.run(*typed.split(), check=False, **me.env).stderr.startswith("crosspoll: ")


def test_a_clock_time_is_of_today(stack, me):
    stack.run("did", "sleep", "--at", "0:00", **me.env)

    [event] = stack.events("activities_reported", user=me.name)
    assert event["data"]["activities"][0]["time"].endswith("T00:00:00Z")


def test_a_script_can_read_what_syncing_and_sharing_did(stack, me):
    source = me.client.add_push_source("diary").source

    assert stack.json("source", "local-only", source.id, **me.env)["localOnly"]
    assert not stack.json("source", "share", source.id, **me.env)["localOnly"]
    assert [each["id"] for each in stack.json("source", "sync", **me.env)] == [source.id]
