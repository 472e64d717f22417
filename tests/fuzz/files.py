"""The readers of what a person or an operator hands over."""

import gzip
import io
import json
from zoneinfo import ZoneInfo

from pydantic_core import to_json

from crosspoll_cli.hook_lines import read_hooks
from crosspoll_cli.json_lines import batches
from crosspoll_cli.loading.archive import Archive
from crosspoll_cli.variables import add_variables, read_variables
from crosspoll_collector.history import read_history
from crosspoll_common.config import load_config
from crosspoll_common.errors import Problem
from crosspoll_common.tombstone_file import distinct, read_tombstones
from crosspoll_domain_pack.description import read_description
from crosspoll_domain_pack.finance.companies import Directory
from crosspoll_domain_pack.finance.listing import parse_companies
from crosspoll_events.envelope import UnreadableEvent, decode, encode
from crosspoll_knowledge import texts
from tests.fuzz.target import target
from tests.support.files import saved, zipped
from tests.unit.history.test_activity_log import LOG, TOGGL
from tests.unit.history.test_timeline import EXPORTS
from tests.unit.readers import samples

CALENDAR = samples.calendar(
    "X-WR-CALNAME:ana@example.com",
    samples.component(
        "VTIMEZONE",
        "TZID:Home",
        samples.component(
            "STANDARD",
            "DTSTART:19701025T030000",
            "RRULE:FREQ=YEARLY;BYMONTH=10;BYDAY=-1SU",
            "TZOFFSETFROM:+0200",
            "TZOFFSETTO:+0100",
        ),
    ),
    samples.event(
        "SUMMARY:1:1 with Ben",
        "DTSTART;TZID=Home:20261102T100000",
        "DURATION:PT30M",
        "RRULE:FREQ=WEEKLY;INTERVAL=1;BYDAY=MO,WE;UNTIL=20270101T000000Z",
        "EXDATE;TZID=Europe/Berlin:20261109T100000",
        "RDATE;VALUE=PERIOD:20261203T100000Z/PT1H",
        'ATTENDEE;CN="Ben, B";PARTSTAT=ACCEPTED:mailto:ben@example.com',
        "DESCRIPTION:Join at <https://example.zoom.us/j/1?pwd=a>",
        "LOCATION:Room 4",
    ),
    samples.event("RECURRENCE-ID;RANGE=THISANDFUTURE:20261202T090000Z", "DTSTART:20261202T120000Z"),
    samples.event(
        "DTSTART;VALUE=DATE:20261204", "RRULE:FREQ=MONTHLY;BYMONTHDAY=4;COUNT=3", uid="b"
    ),
    samples.todo("SUMMARY:Pay", "DUE:20261203T170000Z", "PRIORITY:1", "CATEGORIES:home,bills"),
)
TOMBSTONE = {
    "id": "a",
    "type": "user_erased",
    "version": 1,
    "user": "ann",
    "time": "2026-03-04T08:30:00Z",
    "source": "gateway",
    "correlationId": "a",
    "cause": {"id": "b", "sequence": 1},
    "data": {"accountId": "b"},
}
EVENT = json.dumps(TOMBSTONE | {"sequence": 2}) + "\n"
BACKUP = (
    '{"crosspollBackup": 1, "madeAt": "2026-03-04T08:30:00Z", "keyCheck": "k", "marks": {}}\n'
    + EVENT
    + '{"sequence": 3, "user": "ann", "type": "note", "unreadable": "e30="}\n'
    + '{"documentOf": "ann", "kind": "uploads", "content": "aGk="}\n'
    + '{"events": 2, "documents": 1}\n'
)
HOOK = {
    "event": "post_command",
    "plugin": "mail",
    "command": "triage",
    "time": "2026-03-17T09:30:00Z",
    "outcome": "success",
}


def _read_source(content, filename):
    try:
        reading = samples.read(content, zone="Europe/Berlin", filename=filename)
    except Problem as problem:
        if "damaged in a way" in str(problem):  # The reader's last resort hides a mistake of ours.
            raise problem.__cause__ from None
        raise
    assert all(event.start <= event.end for event in reading.events)
    to_json(reading)


@target(CALENDAR, zipped({"work.ics": CALENDAR}))
def calendar(content):
    _read_source(content, "work.ics")


@target(
    "(A) 2026-11-30 Call Ben +sale @phone due:2026-12-03T17:00+01:00 rec:1w\n"
    "x 2026-12-02 2026-11-01 Pay, due:14/dec/2026 5:30 pm pri:B t:2026-12-01\n"
)
def todo_txt(content):
    _read_source(content, "todo.txt")


@target(LOG, TOGGL, "sep=;\nMy log\ndate;time;action\n14 March 2026;8:30 pm;run\n46095;0.5;eat\n")
def activity_log(content):
    to_json(read_history(content, zone=ZoneInfo("America/New_York")))


@target(*EXPORTS.values(), zipped({"a.json": json.dumps(EXPORTS["semantic"])}))
def timeline(content):
    history = read_history(content, zone=ZoneInfo("UTC"))
    assert all(visit.start <= visit.end for visit in getattr(history, "visits", ()))
    to_json(history)


@target(
    "---\ntitle: Plan\ndate: 4 March 2026 10:00 +01:00\n---\n# One\nDr. No came. He left.\n\n"
    "## Two\n- a point\n> quoted\n```\ncode\n```\n| a | b |\n",
    "Plan\n====\nText".encode("utf-16"),
)
def markdown(content):
    text = texts.from_plain(content)
    assert all(0 < len(each.text) <= texts.LONGEST_PASSAGE for each in texts.cut(text.body))


@target(
    "crosspoll:\n  timezone: Europe/Berlin\n  email: [a@example.com]\n  delivery:\n"
    "    quiet_hours: 22:00-07:00\n  server:\n    port: 9000\n"
    "ceilings:\n  safety.max_per_hour: 5\n  actions.allow: remind\n"
)
def configuration(content):
    with saved(content) as path:
        load_config(path)


@target(
    "name: gardening\nkeywords: [rose, soil]\npublishers:\n  example.com: 0.9\n"
    "flags:\n  - reason: Too sure\n    pattern: (?:always|never) \\w{2,9}\n    weight: 0.5\n"
)
def pack(content):
    with saved(content) as path:
        read_description(path)


@target(
    "Ticker,Name,CIK\nACME,Acme Technologies Corp.,12\n",
    {"0": {"cik_str": 12, "ticker": "ACME", "title": "Acme Holdings, Inc. /DE"}},
    {"fields": ["cik", "name", "ticker"], "data": [[12, "Acme & Co", "ACME"]]},
)
def companies(content):
    Directory(parse_companies(content))


@target(EVENT, BACKUP, gzip.compress(BACKUP.encode(), mtime=0))
def backup(content):
    with saved(content) as path:
        archive = Archive(path)
        archive.check()
        assert len(list(archive.events())) <= len(archive.sequences)
        list(archive.documents())


@target(EVENT)
def tombstones(content):
    with saved(content) as path:
        distinct(read_tombstones(path))


@target(TOMBSTONE, refusal=UnreadableEvent)
def event(content):
    found = decode("user_erased", content)
    assert decode("user_erased", encode(found)) == found


@target(HOOK, [HOOK, HOOK | {"event": "correction", "original": "Hi", "edited": "Yo"}])
def hooks(content):
    to_json(read_hooks(io.BytesIO(content)))


@target('{"text": "a \\ud83d"}\n\n{"n": [1.5]}', '{"a": 1}\r\n'.encode("utf-16"))
def json_lines(content):
    list(batches(io.BytesIO(content)))


@target('# keys\nexport KEY=\'a b\'\nOTHER="c\\"d"\n', largest=10_000)
def variables(content):
    """It is the operator's own, so it may stay that `shlex` is quadratic in a word's length."""
    with saved(content) as path:
        found = read_variables(path)
        add_variables(path, {})
        assert read_variables(path) == found
