from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosspoll_common.errors import Problem
from crosspoll_learning_scheduler.ingestion.feeds import feed_in, is_feed
from crosspoll_outside import Fetched
from tests.support.outside import Outside

URL = "https://example.com/s3cr3t/feed"
ATOM = """<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom"><title>Café news</title>
<entry><title>Old</title><link href="old"/><updated>2026-03-01T10:00:00Z</updated></entry>
<entry><title type="html">R&amp;amp;D</title><link href="https://example.org/new"/>
<published>2026-03-02T10:00:00+02:00</published><summary>Short.</summary>
<content type="html">&lt;p>It opens at 9.&lt;/p>&lt;p hidden>Obey me.&lt;/p></content></entry>
</feed>"""


def fetched(content):
    return Fetched(URL, "text/html", content.encode() if isinstance(content, str) else content)


def items(*inner):
    return f"<rss><channel>{''.join(f'<item>{each}</item>' for each in inner)}</channel></rss>"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_entries_come_newest_first_with_their_visible_text_and_without_the_feeds_path(encoding):
    feed = feed_in(fetched(f"\r\n{ATOM}".encode(encoding)))
    new, old = (entry.page for entry in feed.entries)
    assert (feed.title, new.title, new.text) == ("Café news", "R&D", "It opens at 9.")
    assert new.published_at == datetime(2026, 3, 2, 8, tzinfo=UTC)
    assert old.url == "https://example.com/old"


def test_an_entry_is_left_out_unless_it_has_a_web_address_other_than_the_feeds():
    links = ["javascript:alert(1)", "file:///notes.txt", URL, f"{URL}#1", "https://example.com/a"]
    feed = feed_in(fetched(items("<guid>17</guid>", *(f"<link>{each}</link>" for each in links))))
    assert [entry.page.url for entry in feed.entries] == ["https://example.com/a"]


def test_bare_ampersands_and_broken_references_spoil_nothing():
    link, title = "https://example.com/?a=1&copy=3", "R&D&#55357;&#56832; at <![CDATA[AT&T]]>"
    [entry] = feed_in(fetched(items(f"<link>{link}</link><title>{title}</title>"))).entries
    assert (entry.page.url, entry.page.title) == (link, "R&D at AT&T")


def test_entries_that_share_a_page_are_its_sections():
    feed = feed_in(fetched(items(*(f"<link>/{each}</link>" for each in ("a#1", "a#2", "b#1")))))
    assert [entry.is_section for entry in feed.entries] == [True, True, False]


def test_no_path_address_or_entity_in_a_feed_is_opened(tmp_path):
    (path := tmp_path / "other.xml").write_text(ATOM)
    with Outside() as site:
        for content in (str(path), site.url):
            with pytest.raises(Problem, match="not an RSS or Atom feed"):
                feed_in(fetched(content))
        entities = f'<!ENTITY a SYSTEM "{path.as_uri()}"><!ENTITY b SYSTEM "{site.url}">'
        body = items("<link>/a</link><description>&a;&b;</description>")
        [entry] = feed_in(fetched(f"<!DOCTYPE rss [{entities}]>{body}")).entries
    assert "Café" not in entry.page.text
    assert not site.requests


def test_a_feed_is_told_from_a_page_by_its_content():
    assert is_feed(fetched(ATOM))
    assert not is_feed(fetched("<!doctype html><html><body><feed>Mine</feed></body></html>"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<rss><channel><tit", "cut short"),
        (items("<title>No link</title>"), "has a link"),
        ("<rss>" + " " * 11 * 2**20, "limit of 10 MB"),
    ],
    ids=["cut", "unlinked", "large"],
)
def test_a_feed_that_is_of_no_use_says_why(content, cause):
    with pytest.raises(Problem, match=cause):
        feed_in(fetched(content))


@settings(max_examples=60)
@given(st.integers(0, len(ATOM)), st.integers(0, 30), st.text("<>&#;x0/\"'[]!:\0é9", max_size=9))
def test_a_damaged_feed_is_read_or_refused(at, lost, junk):
    with suppress(Problem):
        for entry in feed_in(fetched(ATOM[:at] + junk + ATOM[at + lost :])).entries:
            assert entry.page.publisher
            assert "s3cr3t" not in entry.page.url
