"""The sizes, counts and rates of the HTTP API."""

import json
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from tests.fuzz.files import HOOK
from tests.limits.gateway import QUESTIONS_A_MINUTE, REQUESTS_A_MINUTE
from tests.limits.limit import MB, filled, limit
from tests.limits.sources import past_meetings

CARD = {"key": "a", "text": "Leave now."}
ACTIVITY = {"type": "activity", "action": "run", "time": "2026-03-04T08:30:00Z"}
GUIDANCE = "Prefer the newest source, and say when two of them disagree. "


def _last_of(count, call_for):
    """Makes all of the calls but the one to measure."""
    for number in range(count - 1):
        call_for(number)()
    return call_for(count - 1)


def _repeated(count, call):
    return _last_of(count, lambda _: call)


def _padded(body, size):
    return json.dumps(body).encode().ljust(size)


def _proposal(payload):
    return (json.dumps(CARD)[:-1] + f', "action": {{"payload": {payload}}}}}').encode()


def _pairing(user, name):
    return user.posts("/channels", {"kind": "webhook", "name": name, "options": {"url": user.site}})


@limit(64 * 1024, "limit of 64 KB", far=64 * MB)
def body_bytes(user, size):
    return user.posts_bytes("/predictions", _padded(CARD, size))


@limit(64 * 1024, "limit of 64 KB", far=64 * MB)
def body_bytes_undeclared(user, size):
    return user.posts_bytes("/predictions", iter([_padded(CARD, size)]))


@limit(MB, "limit of 1 MB")
def observations_bytes(user, size):
    return user.posts_bytes("/observations", _padded(ACTIVITY, size))


@limit(MB, "limit of 1 MB")
def history_bytes(user, size):
    return user.posts_bytes("/history", _padded({"activities": [ACTIVITY]}, size))


@limit(MB, "limit of 1 MB")
def hooks_bytes(user, size):
    return user.posts_bytes("/intel/hooks", _padded(HOOK, size))


@limit(32 * MB, "limit of 32 MB")
def upload_bytes(user, size):
    return user.posts_bytes("/uploads", past_meetings(size), name="work.ics")


@limit(4_000, "text: .*4000 characters")
def card_text(user, length):
    return user.posts("/predictions", CARD | {"text": "a" * length})


@limit(200, "key: .*200 characters")
def card_key(user, length):
    return user.posts("/predictions", CARD | {"key": "a" * length})


@limit(200, "title: .*200 characters")
def card_title(user, length):
    return user.posts("/predictions", CARD | {"title": "a" * length})


@limit(16_384, "over 16384 bytes")
def payload_bytes(user, size):
    return user.posts_bytes("/predictions", _proposal(json.dumps({"a": "b" * (size - 9)})))


@limit(16, "nested", far=10_000)
def payload_nesting(user, depth):
    return user.posts_bytes("/predictions", _proposal('{"a":' * depth + "1" + "}" * depth))


@limit(4_000, "question: .*4000 characters")
def question_text(user, length):
    return user.posts("/cases", {"question": filled(length, b"why ").decode()})


@limit(50_000, "edited: .*50000 characters")
def correction_text(user, length):
    original, edited = (filled(size, b"It is %07d. ").decode() for size in (40_000, length))
    correction = {"event": "correction", "outcome": None, "original": original, "edited": edited}
    return user.posts("/intel/hooks", HOOK | correction)


@limit(1_500, "guidance: .*1500 characters")
def guidance_text(user, length):
    return user.posts("/learning/prompts/planner", {"guidance": (GUIDANCE * 30)[:length]})


@limit(2_000, "text: .*2000 characters")
def qr_code_text(user, length):
    return user.posts("/qr-codes", {"text": "a" * length})


@limit(500, "at most 500 items", far=10_000)
def observations_at_once(user, count):
    return user.posts("/observations", [ACTIVITY | {"action": f"a{n}"} for n in range(count)])


@limit(500, "at most 500 items", far=5_000)
def hooks_at_once(user, count):
    return user.posts("/intel/hooks", [HOOK | {"command": f"a{n}"} for n in range(count)])


@limit(2_000, "events: .*at most 2000 items", far=10_000)
def pushed_events(user, count):
    event = {"start": ACTIVITY["time"], "end": ACTIVITY["time"]}
    events = [event | {"title": str(number)} for number in range(count)]
    return user.posts("/observations", {"type": "calendar", "events": events})


@limit(2_000, "tasks: .*at most 2000 items", far=40_000)
def pushed_tasks(user, count):
    tasks = [{"title": str(number)} for number in range(count)]
    return user.posts("/observations", {"type": "tasks", "tasks": tasks})


@limit(50, "50 sources")
def sources(user, count):
    return _last_of(count, lambda n: user.posts("/push-sources", {"name": f"a{n}"}))


@limit(20, "20 devices")
def devices(user, count):
    return _last_of(count, lambda n: user.posts("/devices", {"name": f"a{n}"}))


@limit(10, "10 channels")
def channels(user, count):
    return _last_of(count, lambda n: _pairing(user, f"a{n}"))


@limit(100, "100 tokens")
def tokens(user, count):
    """A new user has one already."""
    return _last_of(count - 1, lambda n: user.posts("/me/tokens", {"name": f"a{n}"}))


@limit(50, "50 interests")
def interests(user, count):
    return _last_of(count, lambda n: user.posts("/learning/interests", {"text": f"rose{n} care"}))


@limit(50, "50 folders")
def watched_folders(user, count):
    def watching(_):
        return user.posts("/knowledge/folders", {"url": Path(mkdtemp(dir=user.folder)).as_uri()})

    return _last_of(count, watching)


@limit(REQUESTS_A_MINUTE, f"{REQUESTS_A_MINUTE} requests in a minute")
def requests_a_minute(user, count):
    return _repeated(count, partial(user.client.call, "GET", "/me"))


@limit(QUESTIONS_A_MINUTE, f"{QUESTIONS_A_MINUTE} requests in a minute")
def questions_a_minute(user, count):
    return _repeated(count, user.posts("/cases", {"question": "When does the lease end?"}))


@limit(30, "30 requests in a minute")
def sign_in_links_a_minute(user, count):
    return _repeated(count, user.posts("/sign-in-links"))


@limit(30, "30 requests in a minute")
def qr_codes_a_minute(user, count):
    return _repeated(count, user.posts("/qr-codes", {"text": "a"}))


@limit(60, "60 requests in a minute")
def device_additions_a_minute(user, count):
    return _repeated(count, user.posts("/devices", {"name": "phone"}))


@limit(20, "20 requests in an hour")
def test_cards_an_hour(user, count):
    return _repeated(count, user.posts("/test-cards"))


@limit(60, "60 requests in an hour")
def pairings_an_hour(user, count):
    return _repeated(count, _pairing(user, "home"))


@limit(60, "60 requests in an hour")
def learning_runs_an_hour(user, count):
    return _repeated(count, user.posts("/learning/runs", {"tasks": ["cleanup"]}))


@limit(120, "120 requests in an hour")
def batches_an_hour(user, count):
    return _repeated(count, user.posts("/batches"))


@limit(50, "50 requests in a day")
def prompt_drafts_a_day(user, count):
    path = "/learning/prompts/planner"
    return _last_of(count, lambda n: user.posts(path, {"guidance": f"{GUIDANCE}Give {n}."}))
