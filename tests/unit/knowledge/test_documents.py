from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosspoll_common.errors import Problem
from crosspoll_knowledge import pdf as pdfs
from crosspoll_knowledge.texts import MOST_CHARACTERS, cut, from_plain
from tests.support.pdfs import pdf

NOTE = """---
title: "Café rota"
date: 2026-01-05
---
# Rota

## Weekdays
Zoë opens at eight.

## Weekends
It costs €3.
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_markdown_is_read_with_its_title_date_and_headings_however_it_was_saved(encoding):
    text = from_plain(NOTE.replace("\n", "\r\n").encode(encoding))

    assert (text.title, text.published_at) == ("Café rota", datetime(2026, 1, 5, tzinfo=UTC))
    assert [(each.heading, each.text.splitlines()[-1]) for each in cut(text.body)] == [
        ("Rota / Weekdays", "Zoë opens at eight."),
        ("Rota / Weekends", "It costs €3."),
    ]


@pytest.mark.parametrize("date", ["2026", "March", "soon", "2026-13-45"])
def test_a_date_that_names_no_day_is_not_guessed(date):
    assert from_plain(f"---\ndate: {date}\n---\nText.".encode()).published_at is None


@given(st.text(alphabet="ab #.\n-|`:", max_size=300))
def test_every_passage_is_in_its_document_word_for_word(body):
    with suppress(Problem):
        assert all(passage.text in body for passage in cut(body))


@given(st.binary(max_size=200))
def test_any_bytes_give_text_that_can_be_stored_or_a_refusal(content):
    with suppress(Problem):
        assert all(b"\0" not in each.text.encode() for each in cut(from_plain(content).body))


def test_a_saved_terminal_session_loses_its_colour_codes():
    assert [each.text for each in cut("It \x1b[1;32mpassed\x1b[0m.")] == ["It passed."]


def test_too_much_text_is_refused():
    with pytest.raises(Problem, match="in parts"):
        cut("a" * (MOST_CHARACTERS + 1))


async def test_a_pdf_gives_its_text_title_and_date_and_tells_of_pages_without_text():
    content = pdf("High water.", "", password="", Title="Tides", CreationDate="D:20260105")
    found = await pdfs.extract(content, 1_000)

    assert (found["body"].strip(), found["title"]) == ("High water.", "Tides")
    assert found["created"].startswith("2026-01-05")
    assert "1 of its 2 pages" in found["warnings"][0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(pdf(""), "scanned"), (pdf("A", password="x"), "encrypted"), (pdf("A")[:200], "broken")],
    ids=["scanned", "encrypted", "broken"],
)
async def test_a_pdf_that_cannot_be_read_says_why(content, cause):
    with pytest.raises(Problem, match=cause):
        await pdfs.extract(content, 1_000)


async def test_a_small_pdf_that_takes_very_long_is_given_up_on(monkeypatch):
    monkeypatch.setattr(pdfs, "MOST_SECONDS", 0.7)
    with pytest.raises(Problem, match="too much time"):
        await pdfs.extract(pdf("A", repeats=300_000), MOST_CHARACTERS)
