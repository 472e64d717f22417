"""Two replicas and a real OpenID provider. A sign-in starts at one, and ends at the other."""

import asyncio
import itertools
import json
import socket
from contextlib import AsyncExitStack
from dataclasses import replace
from datetime import datetime, timedelta
from types import SimpleNamespace
from urllib.parse import unquote

import httpx
import pytest
import pytest_asyncio
from fastapi import HTTPException

from crosspoll_common import clock
from crosspoll_common.config import Config
from crosspoll_common.host import host, listen_on
from crosspoll_events.accounts import IdentityLinked
from crosspoll_gateway import doctor, wiring
from crosspoll_gateway.oidc import CALLBACK
from crosspoll_gateway.oidc.attempts import ATTEMPT_LASTS, Attempt
from crosspoll_gateway.oidc.identities import Identities
from crosspoll_gateway.oidc.provider import Provider
from crosspoll_gateway.oidc.terms import terms_in
from tests.support.openid import OpenIdProvider
from tests.support.servers import config_for, logged, wipe

pytestmark = pytest.mark.asyncio(loop_scope="module")

ADDRESS = "https://crosspoll.example"
ADMITTED = {"oidc_users": "groups=staff, email=*@team.example", "oidc_operators": "groups=admins"}
_numbers = itertools.count(1)


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    with OpenIdProvider(tmp_path_factory.mktemp("openid")).serving(ADDRESS) as running:
        yield running


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def team(servers, provider):
    await wipe(servers.addresses)
    options = provider.config | ADMITTED | {"public_url": ADDRESS, "owner_token": "owner"}
    async with AsyncExitStack() as stack:
        urls = []
        for name in ("first", "second"):
            config = config_for(servers.addresses, instance=name, **options)
            listener = stack.enter_context(listen_on("127.0.0.1", 0))
            replica = await stack.enter_async_context(host(config, [wiring.service], listener))
            await replica.ready()
            urls.append(f"http://127.0.0.1:{listener.getsockname()[1]}")
        yield SimpleNamespace(urls=urls, provider=provider, resources=replica.resources)


@pytest.fixture
def dead_end():
    with socket.socket() as never_listening:
        never_listening.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{never_listening.getsockname()[1]}"


class Browser:
    """What our page does."""

    def __init__(self, team, **headers):
        self._team, self._cookies = team, httpx.Cookies()
        self._headers = {"X-Crosspoll": "web"} | headers

    async def call(self, method, path, body=None, replica=0):
        url = f"{self._team.urls[replica]}/v1{path}"
        terms = {"cookies": self._cookies.jar, "headers": self._headers, "timeout": 60}
        async with httpx.AsyncClient(trust_env=False, verify=False, **terms) as http:
            return await http.request(method, url, json=body)

    async def fetch_answer(self, path="/oidc/start", **form):
        started = (await self.call("POST", path, {})).raise_for_status()
        back = await self._team.provider.visit(started.json()["url"], **form)
        handed = await self.call("GET", back.removeprefix(f"{ADDRESS}/v1"))
        return unquote(handed.headers["Location"].removeprefix("/app/#oidc="))

    async def finish(self, query, replica=1):
        return await self.call("POST", "/oidc/finish", {"query": query}, replica)

    async def sign_in(self, who):
        return await self.finish(await self.fetch_answer(who=who))

    async def link(self, who):
        return await self.finish(await self.fetch_answer("/me/identity", who=who))

    async def me(self):
        return (await self.call("GET", "/me")).json()


def owner(team):
    return Browser(team, Authorization="Bearer owner")


def someone(team, **claims):
    subject = f"subject|{next(_numbers)}"
    team.provider.know(subject, **{"groups": ["staff"]} | claims)
    return subject


async def signed_in(team, subject):
    browser = Browser(team)
    finished = await browser.sign_in(subject)
    assert finished.status_code == 204, finished.text
    return browser


async def user_of(team, subject):
    return (await (await signed_in(team, subject)).me())["user"]


async def with_token(team, name, **new):
    await owner(team).call("POST", "/users", {"name": name})
    token = (await owner(team).call("POST", f"/users/{name}/tokens", new)).json()["token"]
    browser = Browser(team)
    (await browser.call("POST", "/session", {"token": token})).raise_for_status()
    return browser


def refusal(response):
    return f"{response.status_code} {response.json()['detail']}"


def provider_with(provider, **changes):
    return Provider(terms_in(Config(**provider.config | ADMITTED | changes)))


async def test_a_newcomer_gets_an_account_and_a_weeks_session_and_can_sign_out(team):
    browser = await signed_in(team, someone(team, preferred_username="Zoë Müller"))

    me = await browser.me()
    assert (me["user"], me["operator"]) == ("zoe-muller", False)
    [session] = (await browser.call("GET", "/me/tokens")).json()
    left = datetime.fromisoformat(session["expiresAt"]) - clock.now()
    assert timedelta(days=6) < left <= timedelta(days=7)
    await browser.call("DELETE", "/session")
    assert (await browser.call("GET", "/me")).status_code == 401


async def test_the_subject_decides_who_it_is_and_neither_an_address_nor_a_name(team):
    address = {"email": "ana@team.example", "email_verified": True, "groups": []}
    first, successor = someone(team, **address), someone(team, **address)
    assert [await user_of(team, each) for each in (first, successor)] == ["ana", "ana-2"]

    team.provider.know(first, preferred_username="renamed", groups=["staff"])
    assert await user_of(team, first) == "ana"
    assert await user_of(team, someone(team, preferred_username="owner")) == "owner-2"


async def test_the_same_subject_at_another_issuer_is_another_person(team):
    subject = someone(team)
    user = await user_of(team, subject)
    elsewhere = replace(terms_in(team.resources.config), issuer="https://other.example")
    claims = {"sub": subject, "groups": ["staff"]}
    assert await Identities(team.resources, elsewhere).admit(claims) != user


async def test_those_whom_the_operator_has_not_let_in_get_no_account(team):
    before = (await owner(team).call("GET", "/users")).json()
    outsider = someone(team, groups=["guests"], email="cy@other.example", email_verified=True)
    unverified = someone(team, groups=[], email="cy@team.example")

    assert "403 Team ID knows you as cy@other" in refusal(await Browser(team).sign_in(outsider))
    assert "no verified address" in refusal(await Browser(team).sign_in(unverified))
    assert (await owner(team).call("GET", "/users")).json() == before


async def test_the_role_and_the_right_to_come_in_follow_the_provider(team):
    subject = someone(team, groups=["admins"])
    earlier = await signed_in(team, subject)
    assert (await earlier.me())["operator"]

    team.provider.know(subject, groups=["staff"])
    await signed_in(team, subject)
    assert not (await earlier.me())["operator"]
    team.provider.know(subject, groups=[])
    assert "not been let in" in refusal(await Browser(team).sign_in(subject))


async def test_a_disabled_person_is_told_so(team):
    subject = someone(team)
    await owner(team).call("POST", f"/users/{await user_of(team, subject)}/disable")
    assert "is disabled" in refusal(await Browser(team).sign_in(subject))


async def test_first_sign_ins_at_both_replicas_at_once_make_one_account(team):
    subject, browsers = someone(team), [Browser(team) for _ in range(4)]
    answers = [await browser.fetch_answer(who=subject) for browser in browsers]
    await asyncio.gather(*(browsers[n].finish(answers[n], replica=n % 2) for n in range(4)))
    assert len({(await browser.me())["user"] for browser in browsers}) == 1


async def test_an_export_shows_the_link_and_erasure_removes_it(team):
    subject = someone(team, preferred_username="dee")
    browser = await signed_in(team, subject)
    query = "SELECT user_id FROM gateway.identities_v1 WHERE subject = $1"
    assert await team.resources.postgres.fetchval(query, subject) == "dee"
    assert subject in (await browser.call("GET", "/me/export")).text

    assert (await browser.call("DELETE", "/me", {"confirm": "dee"})).json()["finished"]
    assert not await team.resources.postgres.fetchval(query, subject)
    assert subject not in [e.data.subject for e in await logged(team.resources, IdentityLinked)]
    assert await user_of(team, subject) == "dee-2"


async def test_a_user_links_one_identity_that_is_nobody_elses_until_unlinked(team):
    eli, subject, taken = await with_token(team, "eli"), someone(team), someone(team)
    holder = await user_of(team, taken)

    assert f"409 {holder} is linked already" in refusal(await eli.link(taken))
    assert (await eli.link(subject)).status_code == 204
    assert (await eli.call("GET", "/me/identity")).json()["linkedAt"]
    assert await user_of(team, subject) == "eli"
    assert "409 eli is linked already" in refusal(await eli.link(someone(team)))
    await owner(team).call("DELETE", "/users/eli/identity")
    assert await user_of(team, subject) != "eli"


async def test_a_session_from_an_expiring_token_cannot_link(team):
    guest = await with_token(team, "guest", days=1)
    assert "403 To link" in refusal(await guest.call("POST", "/me/identity"))


async def test_an_answer_counts_only_in_the_browser_that_asked_and_only_once(team):
    asking, other, subject = Browser(team), Browser(team), someone(team)
    answer = await asking.fetch_answer(who=subject)
    assert "another browser" in refusal(await other.finish(answer))
    own = await other.fetch_answer(who=subject)
    assert "another browser" in refusal(await other.finish(answer))

    code_swapped = f"{own}&code={httpx.QueryParams(answer)['code']}"
    assert "used or has expired" in refusal(await other.finish(code_swapped))
    assert (await other.finish(own)).status_code == 204
    assert (await other.finish(own)).status_code == 400
    elsewhere = Browser(team, **{"Sec-Fetch-Site": "cross-site"})
    assert "from our own page" in refusal(await elsewhere.finish(answer))


async def test_an_attempt_expires(team):
    secrets, attempt = team.resources.secrets, Attempt.new(ADDRESS)
    old = attempt.model_copy(update={"expires_at": attempt.expires_at - ATTEMPT_LASTS})
    assert Attempt.unseal(attempt.seal(secrets), secrets) == attempt
    assert Attempt.unseal(old.seal(secrets), secrets) is None


async def test_cancelling_at_the_provider_is_explained(team):
    browser = Browser(team)
    assert "was cancelled" in refusal(await browser.finish(await browser.fetch_answer(cancel="")))


@pytest.mark.parametrize("seconds", [7_200, -7_200])
async def test_a_clock_that_is_off_is_named_to_the_person_and_by_the_doctor(team, seconds):
    team.provider.set_clock(seconds)
    try:
        assert "clocks that differ" in refusal(await Browser(team).sign_in(someone(team)))
        [finding] = [each async for each in doctor._sign_in(team.resources)]
        assert (finding.level, "clocks that differ" in finding.detail) == ("failure", True)
        team.provider.set_clock(seconds // 120)
        await signed_in(team, someone(team))
    finally:
        team.provider.set_clock(0)


async def test_the_doctor_names_the_address_that_the_provider_must_allow(team):
    [finding] = [each for each in await doctor.examine(team.resources) if each.check == "sign-in"]
    assert finding.level == "ok"
    assert finding.detail.endswith(ADDRESS + CALLBACK)


async def test_a_client_needs_no_secret_but_the_nonce_must_be_its_own(provider):
    public = provider_with(provider, oidc_client_id="public", oidc_client_secret="")

    async def claims(**changes):
        attempt = Attempt.new(ADDRESS + CALLBACK)
        back = await provider.visit(await public.address_for(attempt, afresh=True), who="fay")
        code = httpx.URL(back).params["code"]
        return await public.claims_for(attempt.model_copy(update=changes), code)

    assert (await claims())["sub"] == "fay"
    with pytest.raises(HTTPException, match="cannot be accepted"):
        await claims(nonce="another")


async def test_each_mistake_in_the_set_up_is_named(provider, dead_end):
    for changes, told in (
        ({"oidc_client_secret": "wrong"}, "refuses server.oidc_client_id or"),
        ({"oidc_issuer": f"{provider.url}/"}, "calls itself by another address"),
        ({"oidc_issuer": f"{provider.url}/realm"}, "answered 404 at /realm/.well-known"),
        ({"oidc_issuer": dead_end}, "cannot be reached"),
    ):
        with pytest.raises(HTTPException, match=told):
            await provider_with(provider, **changes).check(ADDRESS + CALLBACK)


async def test_the_links_are_rebuilt_from_the_log_as_they_stand(team):
    await signed_in(team, someone(team))
    reports = await owner(team).call("POST", "/replay/verify?service=gateway")
    assert json.loads(reports.text.splitlines()[-1])["equal"]
