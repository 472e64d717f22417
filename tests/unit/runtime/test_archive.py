import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosspoll_cli.loading.archive import Archive
from crosspoll_common.errors import Problem

EVENTS = [
    {"sequence": 2, "user": "ana", "type": "card_seen", "data": {"cardId": "é"}},
    {"sequence": 7, "user": "ana", "type": "card_closed", "cause": {"id": "x", "sequence": 5}},
]
EXPORT = "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in EVENTS)
HEADER = '{"crosspollBackup": 1, "madeAt": "2026-03-17T00:00:00Z", "keyCheck": "", "marks": {}}\n'


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    path = tmp_path_factory.mktemp("archive") / "log.jsonl"

    def check(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        archive = Archive(path)
        archive.check()
        return archive

    return check


@pytest.mark.parametrize(
    "content",
    [
        EXPORT,
        EXPORT.strip(),
        ("\n" + EXPORT).replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        EXPORT.encode("utf-16"),
        gzip.compress(EXPORT.encode()),
        HEADER + EXPORT + '{"events": 2, "documents": 0}',
    ],
    ids=["plain", "no last newline", "notepad", "powershell", "gzip", "backup"],
)
def test_it_reads_the_same_however_it_was_saved(check, content):
    archive = check(content)
    assert (list(archive.events()), archive.mentioned) == (EVENTS, {5})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no such events"),
        (EXPORT[:-9], "line 2: it is not one whole JSON object"),
        (EXPORT * 2, "line 3: its sequence is not above"),
        (EXPORT.replace("ana", "a.>"), "line 1: its user or its type is not a name"),
        (json.dumps(EVENTS), "line 1: it is not an event"),
        (EXPORT.encode("cp1252"), "UTF-8"),
        (gzip.compress(EXPORT.encode())[:-12], "cut short"),
        (HEADER + EXPORT, "cut short"),
        (HEADER.replace(": 1,", ": 2,"), "newer release"),
    ],
    ids=lambda value: ascii(value)[-20:],
)
def test_a_damaged_file_is_refused_with_its_cause(check, content, cause):
    with pytest.raises(Problem, match=cause):
        check(content)


@given(st.integers(0, len(EXPORT)), st.binary(max_size=8))
def test_any_damage_is_either_harmless_or_refused(check, at, junk):
    content = EXPORT.encode()
    try:
        archive = check(content[:at] + junk + content[at + len(junk) :])
    except Problem:
        return
    assert [event["sequence"] for event in archive.events()] == archive.sequences
