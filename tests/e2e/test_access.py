"""Who may call each route. The routes come from the API's own description, so none is missed."""

import json
import re
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import httpx
import pytest

from crosspoll_client import HookReport, Proposal
from crosspoll_client.learned import PlaceNaming
from crosspoll_client.observations import History, PastActivity
from tests.support.calendars import calendar, meeting
from tests.support.stack import wait_for

MARK = "anas-secret"
OPEN = {
    *("GET /health", "GET /health/ready", "GET /health/deep", "GET /metrics"),
    # Each of these carries its own proof.
    *("POST /v1/session", "GET /v1/answers/{token}", "POST /v1/answers/{token}"),
    *("GET /v1/sign-in-options", "POST /v1/oidc/start", "POST /v1/oidc/finish"),
}
SCOPES = {
    "source": {"POST /v1/observations", "POST /v1/owntracks"},
    "plugin": {
        "POST /v1/predictions",
        *("POST /v1/intel/hooks", "POST /v1/intel/guidance", "POST /v1/intel/decisions"),
    },
    "device": {
        *("POST /v1/cards/{card_id}/seen", "POST /v1/cards/{card_id}/answer"),
        *(
            "GET /v1/deliveries",
            "POST /v1/receipts",
            "GET /v1/device",
            "GET /v1/me",
            "PUT /v1/zone",
        ),
    },
    "sign_in": set(),
}
OPERATORS = re.compile(
    r" /v1/(users|erasures|status|doctor|retention|backup|parked|replay|spend|allowances|chain)\b"
)
OF_ONE_THING = re.compile(
    r"_id\}|\{version\}|(?<!prompts/)\{name\}|DELETE /v1/(mutes|places)|POST /v1/places"
)
BODIES = {
    "POST /v1/cards/{card_id}/answer": {"answer": "dismiss"},
    "PATCH /v1/sources/{source_id}": {"localOnly": True},
    "POST /v1/intel/patterns/{pattern_id}/review": {"approved": True},
    "POST /v1/places": {"label": "mine", "was": MARK},
}


@pytest.fixture(scope="module")
def http(stack):
    with httpx.Client(base_url=stack.url, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture(scope="module")
def routes(http):
    paths = http.get("/openapi.json").json()["paths"]
    return [f"{method.upper()} {path}" for path, methods in paths.items() for method in methods]


def call(http, route, headers, ids=None, **query):
    """The status, and the start of the body, which may be endless."""
    method, template = route.split()
    ids = {"how": "pause", "operation": "verify", "command": "set_timer"} | (ids or {})
    if "/prompts/" in template:  # Everybody has prompts of the same names.
        ids |= {"name": "research", "version": "2"}
    path = re.sub(r"\{(\w+)\}", lambda name: ids.get(name[1], "nonesuch"), template)
    body = BODIES.get(route, {}) if method != "GET" else None
    with http.stream(method, path, headers=headers, params=query, json=body) as response:
        endless = path == "/v1/deliveries" and response.is_success
        return response.status_code, "" if endless else response.read().decode()


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@pytest.mark.parametrize(
    "headers", [{}, bearer("cp_wrong"), {"Authorization": "Basic ???"}], ids=str
)
def test_every_route_needs_a_token(http, routes, headers):
    statuses = {route: call(http, route, headers)[0] for route in routes if route not in OPEN}

    assert {route: status for route, status in statuses.items() if status != 401} == {}
    assert set(routes) > OPEN


def test_a_narrow_token_opens_its_own_routes_alone(http, routes, me):
    link = me.client.call("POST", "/sign-in-links")["url"]
    tokens = {
        "source": me.client.add_push_source("script").token,
        "plugin": me.client.issue_token(name="plugin", scope="plugin").token,
        "device": me.client.call("POST", "/devices", json={"name": "desk"})["token"],
        "sign_in": link.rpartition("=")[2],
    }
    for scope, token in tokens.items():
        guarded = (route for route in routes if route not in OPEN)
        allowed = {r for r in guarded if call(http, r, bearer(token))[0] not in (401, 403)}
        assert allowed == SCOPES[scope], scope


def test_a_cookie_alone_opens_no_route(http, routes, me):
    code = me.client.call("POST", "/sign-in-links")["url"].rpartition("=")[2]
    signed_in = http.post("/v1/session", json={"token": code}, headers={"X-Crosspoll": "1"})
    cookie = {"Cookie": signed_in.headers["Set-Cookie"].partition(";")[0]}
    http.cookies.clear()
    forged = cookie | {"X-Crosspoll": "1", "Sec-Fetch-Site": "cross-site"}

    assert call(http, "GET /v1/me", cookie | {"X-Crosspoll": "1"})[0] == 200
    for headers in (cookie, forged):
        assert {call(http, r, headers)[0] for r in routes if r not in OPEN} == {403}


def test_no_route_shows_or_changes_what_is_anothers(stack, http, routes, new_person):
    ana, ben = new_person(operator=False), new_person(operator=False)
    ids = things_of(ana) | {"user": ana.name}
    before = len(changes_by_request(stack, ana))

    for route in sorted(set(routes) - OPEN, key=lambda route: route == "DELETE /v1/session"):
        status, body = call(http, route, bearer(ben.token), ids, topicKey=ids["topic"], label=MARK)
        if OPERATORS.search(route):
            assert status == 403, route
        elif OF_ONE_THING.search(route):
            assert status == 404, (route, body)
        else:
            assert status < 500, (route, body)
            assert MARK not in body, route
    assert call(http, "GET /v1/events", bearer(new_person(False).token), user=ana.name)[0] == 403
    assert len(changes_by_request(stack, ana)) == before
    assert MARK in json.dumps(list(ana.client.export()))


def things_of(person):
    """One of everything, each marked. Returns what the routes' paths call them."""
    client, now = person.client, datetime.now(UTC)
    muted, open_ = (client.propose(Proposal(key=key, text=f"{MARK} {key}")) for key in "ab")
    wait_for(lambda: len(client.cards()) == 2)
    client.answer(muted, "dismiss", reason="never_again")
    source = client.upload_source(MARK, calendar(meeting(MARK, now + timedelta(hours=3))))
    days = (now - timedelta(days=back, hours=6) for back in range(20))
    client.import_history(
        History(activities=tuple(PastActivity(action=MARK, time=t) for t in days))
    )
    client.name_place(PlaceNaming(label=MARK, lat=1, lng=1))
    client.call("POST", "/devices", json={"name": MARK})
    client.add_channel("ntfy", name=MARK, carries="none")
    edit = {"original": "Hi Ana,\nIt is here.", "edited": "It is here.", "company": MARK}
    client.observe(HookReport(event="correction", plugin=MARK, command="a", time=now, **edit))
    client.decide(MARK, "send")
    case = client.ask(f"What is {MARK}?", private=True)
    return {
        "pattern_id": client.patterns()[0].id,
        "card_id": open_,
        "case_id": case.id,
        "run_id": str(uuid4()),
        "source_id": source.id,
        "routine_id": wait_for(lambda: client.routines().routines)[0].id,
        "token_id": client.tokens()[0].id,
        "name": MARK,
        "topic": wait_for(client.mutes)[0].topic_key,
    }


def changes_by_request(stack, person):
    return [event for event in stack.events(user=person.name) if event["source"] == "gateway"]
