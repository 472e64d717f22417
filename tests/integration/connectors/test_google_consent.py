import httpx
import pytest

from crosspoll_collector.connectors.google import CONNECTOR, consent
from crosspoll_common.config import Config
from crosspoll_common.errors import Problem
from tests.support.google import Browser, FakeGoogle


@pytest.fixture
def google():
    with FakeGoogle() as fake:
        yield fake


def sign_in(google, browser, refresh_token=""):
    options = CONNECTOR.options.parse(google.options | {"refresh_token": refresh_token})
    completed = CONNECTOR.sign_in(options, Config(**google.config), browser)
    return completed.refresh_token.get_secret_value()


def test_consent_brings_a_refresh_token_and_shows_no_secret(google, capfd):
    browser = Browser()
    assert sign_in(google, browser) == google.refresh_token
    assert "go back to the terminal" in browser.page.text
    assert "s3cret" not in str([browser.said, google.requests[0].query])
    assert capfd.readouterr() == ("", "")


def test_a_given_refresh_token_needs_no_consent(google):
    assert sign_in(google, Browser(), "given") == "given"
    assert not google.requests


def test_without_a_browser_the_last_address_can_be_brought_by_hand(google):
    class Elsewhere(Browser):
        def open(self, url):
            self.address = httpx.get(url, trust_env=False).headers["Location"]

        def say(self, text):
            if "curl" in text:
                super().open(self.address)

    assert sign_in(google, Elsewhere()) == google.refresh_token


def test_an_answer_with_another_state_is_ignored(google):
    class WithStaleTab(Browser):
        def open(self, url):
            super().open(httpx.URL(url).params["redirect_uri"] + "?code=old&state=%C3%A9")
            assert self.page.status_code == 400
            super().open(url)

    assert sign_in(google, WithStaleTab()) == google.refresh_token


@pytest.mark.parametrize(
    ("state", "words"),
    [
        ({"consent_error": "access_denied"}, "denied"),
        ({"consent_error": "admin_policy_enforced"}, "admin_policy_enforced"),
        ({"consent_grant": {"refresh_token": None}}, "no refresh token"),
        ({"consent_grant": {"scope": "openid"}}, "tick that box"),
    ],
)
def test_a_consent_that_falls_short_is_explained(google, state, words):
    vars(google).update(state)
    with pytest.raises(Problem, match=words):
        sign_in(google, Browser())


def test_waiting_has_an_end(google, monkeypatch):
    class Away(Browser):
        def open(self, url):
            pass

    monkeypatch.setattr(consent, "DEADLINE_SECONDS", 0)
    with pytest.raises(Problem, match="No consent came"):
        sign_in(google, Away())
