"""Asks for the person's consent, as an installed app does (RFC 8252)."""

import base64
import hashlib
import queue
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import httpx
from pydantic import SecretStr

from crosspoll_collector.connectors import Prompts
from crosspoll_collector.connectors.google.options import GoogleOptions
from crosspoll_collector.connectors.google.tokens import Grant, granted
from crosspoll_collector.readers.text import quoted
from crosspoll_common.config import Config
from crosspoll_common.errors import Problem

SCOPE = "https://www.googleapis.com/auth/calendar.events.readonly"
DEADLINE_SECONDS = 300.0

_Answers = queue.SimpleQueue[dict[str, str]]


def sign_in(options: GoogleOptions, config: Config, prompts: Prompts) -> GoogleOptions:
    if options.refresh_token.get_secret_value():
        return options
    state, verifier = secrets.token_urlsafe(24), secrets.token_urlsafe(64)
    with _listening(state) as (redirect_uri, answers):
        query = {
            "client_id": options.client_id,
            "redirect_uri": redirect_uri,
            "response_type": "code",
            "scope": SCOPE,
            "state": state,
            "code_challenge": _challenge(verifier),
            "code_challenge_method": "S256",
            "access_type": "offline",
            "prompt": "consent",  # Or else a second consent brings no refresh token.
        }
        prompts.say("Allow crosspoll to see your calendar's events:")
        prompts.open(str(httpx.URL(config.google_consent_url, params=query)))
        prompts.say(
            "No browser here? Open the link on any device. It ends at a page that cannot load: "
            "copy that page's address, and run curl 'ADDRESS' in another terminal on this machine."
        )
        code = _code(answers)
    proof = {"code": code, "code_verifier": verifier, "redirect_uri": redirect_uri}
    grant = _exchange(config, options.client | proof | {"grant_type": "authorization_code"})
    if grant.scope and SCOPE not in grant.scope.split():
        raise Problem("Access to events was not allowed. Add the source again, and tick that box.")
    if not grant.refresh_token:
        raise Problem(
            "Google gave no refresh token. Remove the app at "
            "https://myaccount.google.com/permissions, and add the source again."
        )
    return options.model_copy(update={"refresh_token": SecretStr(grant.refresh_token)})


def _challenge(verifier: str) -> str:
    digest = hashlib.sha256(verifier.encode()).digest()
    return base64.urlsafe_b64encode(digest).decode().rstrip("=")


def _code(answers: _Answers) -> str:
    try:
        answer = answers.get(timeout=DEADLINE_SECONDS)
    except queue.Empty:
        raise Problem(
            f"No consent came within {DEADLINE_SECONDS / 60:g} minutes. Add the source again."
        ) from None
    if "code" in answer:
        return answer["code"]
    if answer["error"] == "access_denied":
        raise Problem(
            "Access was denied. Add the source again and allow it. "
            "If the app is in testing, list your account among its test users first."
        )
    raise Problem(
        f"Google refused the sign-in: {quoted(answer['error'])}. "
        'Check that the OAuth client is a "Desktop app", and that your organisation allows it.'
    )


def _exchange(config: Config, form: dict[str, str]) -> Grant:
    tls = httpx.create_ssl_context()
    try:
        with httpx.Client(verify=tls, trust_env=False, timeout=30) as client:
            return granted(client.post(config.google_token_url, data=form))
    except httpx.HTTPError:
        raise Problem("Cannot reach Google. Check the network, and add the source again.") from None


@contextmanager
def _listening(state: str) -> Iterator[tuple[str, _Answers]]:
    """An address on loopback, and the answers that the browser brings to it."""
    answers = _Answers()

    class Landing(BaseHTTPRequestHandler):
        timeout = 30

        def do_GET(self) -> None:
            answer = dict(parse_qsl(self.path.partition("?")[2]))
            ours = secrets.compare_digest(answer.get("state", "").encode(), state.encode())
            if ours and answer.keys() & {"code", "error"}:
                self._say(200, "Thank you. Close this page, and go back to the terminal.")
                answers.put(answer)
            else:
                self._say(400, "This is not the answer to the sign-in. Use the terminal's link.")

        def _say(self, status: int, text: str) -> None:
            self.send_response(status)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(f"{text}\n".encode())

        def log_message(self, *_: object) -> None:
            """Says nothing, since the request's line holds the code."""

    # With threads, because browsers open spare connections and leave them silent.
    with ThreadingHTTPServer(("127.0.0.1", 0), Landing) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/", answers
        finally:
            server.shutdown()
