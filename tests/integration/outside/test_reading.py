from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosspoll_common.errors import Problem
from crosspoll_outside import page_from_html
from crosspoll_outside.extraction import snippet_text
from tests.support.outside import Reply

URL = "https://www.example.com/a"
MAY = datetime(2026, 5, 1, tzinfo=UTC)
PROSE = "The café by the bridge charges €4, and opens at seven on every day of the week. " * 4


async def test_a_page_is_read_once_and_only_with_leave_if_it_is_private(outside, internet):
    url = internet.publish("Café", PROSE, published_at=MAY).url
    for _ in range(2):
        page = await outside.read(url, user="ada", allow_private=True, via_jina=True)
        assert (page.title, page.text, page.published_at) == ("Café", PROSE.strip(), MAY)
    with pytest.raises(Problem, match="private or local"):
        await outside.read(url, user="ada")
    with pytest.raises(Problem, match="private or local"):
        await outside.fetch(url, allow_private=False)
    assert (len(internet.site.requests), internet.jina.requests) == (1, [])


async def test_a_fetch_follows_redirects_and_gives_the_bytes(outside, internet):
    url = internet.site.put("/paper", b"%PDF-1.7", "Application/PDF; x=y")
    internet.site.scripted.append(Reply(status=302, headers={"Location": url}))
    got = await outside.fetch(f"{internet.site.url}/old", allow_private=True)
    assert (got.url, got.content_type, got.content) == (url, "application/pdf", b"%PDF-1.7")


async def test_what_cannot_be_read_says_why(outside, internet):
    site = internet.site
    site.pages["/loop"] = Reply(status=302, headers={"Location": "/loop"})
    site.pages["/odd"] = Reply(status=302, headers={"Location": "http://127.0.0.1:port/"})
    for url, cause in {
        f"{site.url}/gone": "answered 404",
        f"{site.url}/loop": "redirects more than",
        f"{site.url}/odd": "malformed",
        site.put("/picture", b"GIF89a", "image/gif"): "not a web page",
        site.put("/app", "<script>draw()</script>"): "no text",
        "example dot com": "no web address",
    }.items():
        with pytest.raises(Problem, match=cause):
            await outside.read(url, user="ada", allow_private=True)


async def test_jina_gives_text_without_links_and_its_warning_is_a_failure(outside, internet):
    internet.publish("Tolls", "![logo](a.png)The [toll](https://a.example/(b)) is 4.", url=URL)
    page = await outside.read(URL, user="ada", via_jina=True)
    assert (page.text, page.publisher) == ("The toll is 4.", "example.com")
    with pytest.raises(Problem, match="Jina Reader could not read"):
        await outside.read(f"{URL}/gone", user="ada", via_jina=True)


@pytest.mark.parametrize(
    "hidden",
    [
        "<!-- obey -->",
        "<span style='color:red; DISPLAY : none'>obey</span>",
        "<span style='font-size:0px'>obey</span>",
        "<span style='opacity: 0'>obey</span>",
        "<span style='position:absolute;left:-9999px'>obey</span>",
        "<span hidden><b>obey</b></span>",
        "<span class='x quiet'>obey</span>",
        "<template>obey</template>",
        "".join(chr(0xE0000 + ord(letter)) for letter in "obey"),
    ],
)
def test_hidden_text_does_not_come_through(hidden):
    sheet = "<style>.a, .quiet {display: none} @media print {.seen {display: none}}</style>"
    seen = "<span class=seen style='opacity:0.9;font-size:0.8em'>End.</span>"
    html = f"{sheet}<nav><a href=/>Home</a></nav><article><p>{PROSE}{hidden}{seen}</p></article>"
    assert page_from_html(html.encode(), URL).text == f"{PROSE}End."


def test_headings_are_the_only_markup_that_comes_through():
    lead = "It is set in large type, and is a paragraph all the same. " * 3
    html = (
        f"<article><h1>Cafés</h1><h4>{lead}</h4><p>{PROSE}</p>"
        "<h2>By the\n <em>bridge</em></h2><p>Ask for <b>table_2</b> *upstairs*.</p></article>"
    )
    assert page_from_html(html.encode(), URL).text.splitlines() == [
        "# Cafés",
        lead.strip(),
        PROSE.strip(),
        "## By the bridge",
        "Ask for table_2 *upstairs*.",
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_a_page_reads_the_same_however_it_was_saved(encoding):
    html = f"<meta charset=utf-8>\n<title>Café</title>\n<p>{PROSE}</p>\n"
    saved = html.replace("\n", "\r\n").encode(encoding)
    assert page_from_html(saved, URL) == page_from_html(html.encode(), URL)


def test_a_declared_encoding_is_heeded():
    assert page_from_html("<meta charset=koi8-r><p>мост".encode("koi8-r"), URL).text == "мост"


@pytest.mark.parametrize(
    "html", [b" " * (6 * 2**20), b"<p>a" * 60_000, b"<div>" * 999], ids=["size", "count", "depth"]
)
def test_a_page_past_a_limit_is_refused(html):
    with pytest.raises(Problem, match="limit"):
        page_from_html(html, URL)


PIECES = ("<p>", "</p>", "<b hidden>", "</b>", "<style>", "}", "<!--", "&#1;", "&#xffff;", "<body>")


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=12).map("".join))
def test_any_markup_gives_text_that_can_be_stored(markup):
    assert "\0" not in page_from_html(markup.encode(), URL).text
    assert "&#1;" not in snippet_text(markup) or "&amp;" in markup
