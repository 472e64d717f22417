"""Signing a browser in and out, and how the web app is served."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from crosspoll_cli.commands.browser import sign_in_link
from crosspoll_client import ClientError
from crosspoll_client.web import Day
from tests.support.calendars import calendar, meeting
from tests.support.stack import wait_for

OUR_PAGE = {"X-Crosspoll": "web"}


@pytest.fixture
def browser(stack):
    with httpx.Client(base_url=stack.url, headers=OUR_PAGE, trust_env=False, timeout=60) as http:
        yield http


def code_for(person):
    return sign_in_link(person.client).partition("#code=")[2]


def sign_in(browser, token, **headers):
    return browser.post("/v1/session", json={"token": token}, headers=headers)


def test_the_command_prints_a_link_that_gives_a_guarded_cookie(stack, me, browser):
    link = stack.run("open", "--print", **me.env).stdout.strip()
    address, _, code = link.partition("#code=")
    assert address == f"{stack.url}/app/"

    cookie = sign_in(browser, code).headers["Set-Cookie"]
    assert {"HttpOnly", "SameSite=strict"} <= set(cookie.split("; "))
    assert "Secure" not in cookie
    assert browser.get("/v1/me").json()["user"] == me.name


def test_the_cookie_is_secure_when_the_page_came_over_https(me, browser):
    signed_in = sign_in(browser, me.token, Origin="https://crosspoll.example")
    assert "Secure" in signed_in.headers["Set-Cookie"]


def test_of_many_who_race_for_a_link_one_is_signed_in(stack, me):
    code = code_for(me)

    def race(_):
        with httpx.Client(base_url=stack.url, headers=OUR_PAGE, trust_env=False, timeout=60) as one:
            return sign_in(one, code).status_code

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(race, range(8))) == [204] + [401] * 7


def test_a_code_is_good_for_nothing_but_signing_in(stack, me):
    with stack.client(code_for(me)) as holder, pytest.raises(ClientError, match="may not"):
        holder.cards()


def test_a_narrow_or_unknown_token_cannot_sign_in(me, browser):
    assert sign_in(browser, me.client.add_push_source("phone").token).status_code == 403
    assert sign_in(browser, "cp_unknown").status_code == 401
    assert not browser.cookies


def test_another_site_can_neither_sign_in_nor_use_the_cookie(me, browser):
    code, elsewhere = code_for(me), {"Sec-Fetch-Site": "cross-site"}
    assert sign_in(browser, code, **elsewhere).status_code == 403
    del browser.headers["X-Crosspoll"]
    assert sign_in(browser, code).status_code == 403

    assert sign_in(browser, code, **OUR_PAGE).status_code == 204
    assert browser.post("/v1/test-cards").status_code == 403
    assert browser.post("/v1/test-cards", headers=OUR_PAGE | elsewhere).status_code == 403


def test_signing_out_or_in_again_revokes_the_cookie_and_not_the_pasted_token(me, browser):
    def status_with(token):
        return browser.get("/v1/me", headers={"Authorization": f"Bearer {token}"}).status_code

    [first] = sign_in(browser, me.token).cookies.values()
    [second] = sign_in(browser, me.token).cookies.values()
    assert (status_with(first), status_with(second)) == (401, 200)

    browser.delete("/v1/session")
    assert (status_with(second), status_with(me.token)) == (401, 200)
    assert not browser.cookies


def test_the_app_is_served_under_a_strict_policy(browser):
    page = browser.get("/", follow_redirects=True)
    assert page.url.path == "/app/"
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    for name in browser.get("/app/shell.json").json():
        assert browser.get(f"/app/{name}").headers["X-Content-Type-Options"] == "nosniff"


def test_the_day_is_each_persons_own(me, new_person):
    def day_of(person):
        return Day.model_validate(person.client.call("GET", "/today"))

    start = datetime.now(UTC) + timedelta(days=1)
    me.client.upload_source("work.ics", calendar(meeting("Budget", start)))

    day = wait_for(lambda: day_of(me).has_sources and day_of(me))
    assert {event.summary for event in day.today + day.tomorrow} == {"Budget"}
    assert day_of(new_person()) == Day()


def test_a_qr_code_holds_the_longest_link_and_refuses_more(me):
    def draw(text):
        return me.client.call("POST", "/qr-codes", json={"text": text})["image"]

    assert draw("~" * 2_000).startswith("data:image/svg+xml")
    with pytest.raises(ClientError, match="2000"):
        draw("~" * 2_001)


def test_nothing_that_an_expiring_token_issues_outlives_it(stack, me, browser):
    with stack.client(me.client.issue_token(name="browser", days=1).token) as brief:
        end = me.client.tokens()[-1].expires_at
        brief.issue_token(name="lasting")
        brief.issue_token(me.name, name="longer", scope="plugin", days=30)
        brief.add_push_source("script")
        sign_in(browser, sign_in_link(brief).partition("#code=")[2])
        browser.post("/v1/devices", json={"name": "desk"})
        other = brief.add_user(f"{me.name}-friend").user
    issued = [*me.client.tokens()[2:], *me.client.tokens(other)]

    assert [token.scope for token in issued] == ["all", "plugin", "source", "all", "device", "all"]
    assert {token.expires_at for token in issued} == {end}


def test_a_device_outlives_the_session_of_a_lasting_token_and_nothing_else_does(me, browser):
    sign_in(browser, code_for(me))
    browser.post("/v1/devices", json={"name": "desk"})
    browser.post("/v1/me/tokens", json={})
    _, session, device, token = me.client.tokens()

    assert session.expires_at > datetime.now(UTC) + timedelta(days=89)
    assert (device.expires_at, token.expires_at) == (None, session.expires_at)


def test_there_is_no_provider_until_one_is_configured(browser):
    assert not browser.get("/v1/sign-in-options").json().get("provider")
    assert browser.post("/v1/oidc/start", json={}).status_code == 404
