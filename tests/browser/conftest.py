"""One stack and one Chromium for all these tests, each of which has a user of its own.

They end with this package: while Playwright runs, no other event loop can in its thread.
"""

import itertools
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from crosspoll_cli.commands.browser import sign_in_link
from tests.browser.driving import PATIENCE_MS, Visitor
from tests.e2e.conftest import ANY_HOUR
from tests.support.ntfy import NtfyServer
from tests.support.openid import OpenIdProvider
from tests.support.stack import Stack

PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
_numbers = itertools.count(1)

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def chromium():
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if not program:
        pytest.skip("Chromium is not on PATH. On Debian: apt install chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", "--disable-quic"]
        )
        yield browser
        browser.close()


@pytest.fixture(scope="package")
def provider(tmp_path_factory):
    """The test that needs it starts it."""
    return OpenIdProvider(tmp_path_factory.mktemp("openid"))


@pytest.fixture(scope="package")
def stack(tmp_path_factory, provider):
    folder = tmp_path_factory.mktemp("browser")
    env = ANY_HOUR | provider.env | {"CROSSPOLL_OIDC_USERS": "groups=staff"}
    with NtfyServer(folder) as ntfy, Stack(folder / "data", **env, **ntfy.env) as running:
        yield running


@pytest.fixture
def client(stack):
    with stack.client() as owner:
        added = owner.add_user(f"visitor{next(_numbers)}", operator=True)
    with stack.client(added.token) as theirs:
        yield theirs


@pytest.fixture
def new_visitor(chromium, stack):
    """Every test also shows that the page logs no error, and asks nothing of another origin."""
    visitors = []

    def add(**options):
        usual = {"timezone_id": "UTC", "reduced_motion": "reduce", "service_workers": "block"}
        visitors.append(Visitor(chromium.new_context(**usual | options), stack.url))
        return visitors[-1]

    yield add
    faults = [fault for visitor in visitors for fault in visitor.faults]
    for visitor in visitors:
        visitor.page.context.close()
    assert not faults


@pytest.fixture
def visitor(new_visitor, client):
    """Signed in, and on Today."""
    signed_in = new_visitor()
    signed_in.page.goto(sign_in_link(client))
    signed_in.go_to("Today")
    return signed_in
