"""Google's consent page, token endpoint and calendar API."""

import base64
import hashlib
import secrets
from datetime import UTC, datetime
from urllib.parse import unquote, urlencode

import httpx

from tests.support.outside import Outside, Reply

SCOPE = "https://www.googleapis.com/auth/calendar.events.readonly"


def time(text, zone=None):
    """A date, or a time with its offset."""
    return {"dateTime" if "T" in text else "date": text} | ({"timeZone": zone} if zone else {})


def event(id, summary, start="2026-06-01T10:00:00Z", end="2026-06-01T10:30:00Z", **fields):
    return {
        "id": id,
        "iCalUID": f"{id}@google.com",
        "status": "confirmed",
        "eventType": "default",
        "summary": summary,
        "start": time(start),
        "end": time(end),
        "sequence": 0,
        "updated": "2026-05-01T08:00:00.000Z",
    } | fields


def refusal(status, reason):
    error = {"code": status, "message": reason, "errors": [{"reason": reason}]}
    return Reply({"error": error}, status)


class FakeGoogle(Outside):
    def __init__(self):
        super().__init__()
        self.client_id, self.client_secret = "123.apps.googleusercontent.com", "GOCSPX-s3cret"
        self.refresh_token = f"1//s3cret{secrets.token_hex(4)}"
        self.email = "me@example.com"
        self.events = []
        self.other_calendars = {}
        self.access_role = "owner"
        self.page_size = 250
        self.access_tokens = set()  # Those that are still good.
        self.consent_error = ""
        self.consent_grant = {}  # Overrides fields in the answer to a code.
        self._consents = {}

    @property
    def config(self):
        return {
            "google_calendar_url": f"{self.url}/calendar/v3",
            "google_consent_url": f"{self.url}/auth",
            "google_token_url": f"{self.url}/token",
        }

    @property
    def options(self):
        names = ("client_id", "client_secret", "refresh_token")
        return {name: getattr(self, name) for name in names}

    def answer(self, request):
        match request.method, request.path.split("/")[1:]:
            case "GET", ["auth"]:
                return self._consent(request.query)
            case "POST", ["token"]:
                return self._token(request.form)
            case "GET", ["calendar", "v3", "calendars", calendar, "events"]:
                return self._list(unquote(calendar), request)
        return refusal(404, "notFound")

    def _consent(self, query):
        expected = {"client_id": self.client_id, "response_type": "code", "scope": SCOPE}
        if not expected.items() <= query.items():
            return Reply(b"Error 400: invalid_request", 400)
        code = secrets.token_hex(8)
        self._consents[code] = query
        answer = {"error": self.consent_error} if self.consent_error else {"code": code}
        location = f"{query['redirect_uri']}?{urlencode(answer | {'state': query['state']})}"
        return Reply(status=302, headers={"Location": location})

    def _token(self, form):
        if (form["client_id"], form["client_secret"]) != (self.client_id, self.client_secret):
            return Reply({"error": "invalid_client", "error_description": "Unauthorized"}, 401)
        grant = {"access_token": f"ya29.s3cret{secrets.token_hex(4)}", "expires_in": 3599}
        if form["grant_type"] == "authorization_code" and self._is_proven(form):
            grant |= {"refresh_token": self.refresh_token, "scope": SCOPE} | self.consent_grant
        elif form.get("refresh_token") != self.refresh_token:
            return Reply({"error": "invalid_grant", "error_description": "Bad Request"}, 400)
        self.access_tokens.add(grant["access_token"])
        return Reply(grant)

    def _is_proven(self, form):
        digest = hashlib.sha256(form["code_verifier"].encode()).digest()
        return {
            "redirect_uri": form["redirect_uri"],
            "code_challenge": base64.urlsafe_b64encode(digest).decode().rstrip("="),
            "code_challenge_method": "S256",
        }.items() <= self._consents.pop(form["code"], {}).items()

    def _list(self, calendar, request):
        query = request.query
        if request.headers["Authorization"] not in {f"Bearer {t}" for t in self.access_tokens}:
            return refusal(401, "authError")
        items = self.events if calendar == "primary" else self.other_calendars.get(calendar)
        if items is None:
            return refusal(404, "notFound")
        if query.get("singleEvents") != "true":
            return refusal(400, "badRequest")
        items = [item for item in items if _in_range(item, query)]
        first = int(query.get("pageToken", 0))
        last = first + min(int(query.get("maxResults", 250)), self.page_size)
        about = {
            "summary": self.email if calendar == "primary" else calendar,
            "timeZone": "UTC",
            "accessRole": self.access_role,
            "items": items[first:last],
        }
        more = {"nextPageToken": str(last)} if last < len(items) else {"nextSyncToken": "sync"}
        return Reply(about | more)


def _in_range(item, query):
    def instant(name):
        moment = datetime.fromisoformat(item[name].get("dateTime") or item[name]["date"])
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)

    earliest, latest = (datetime.fromisoformat(query[name]) for name in ("timeMin", "timeMax"))
    try:
        return instant("end") > earliest and instant("start") < latest
    except (KeyError, ValueError):
        return True


class Browser:
    """The prompts of a person who follows each link to its end."""

    def __init__(self):
        self.said = []

    def say(self, text):
        self.said.append(text)

    def open(self, url):
        self.page = httpx.get(url, follow_redirects=True, trust_env=False, verify=False)
