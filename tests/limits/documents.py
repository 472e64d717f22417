"""What sites and models send, and documents to keep."""

import asyncio
import gzip
from contextlib import aclosing
from functools import partial

from pydantic import BaseModel

from crosspoll_common.web import Web
from crosspoll_knowledge import pdf, texts
from crosspoll_learning_scheduler.ingestion.feeds import feed_in
from crosspoll_llm.extraction import extract
from crosspoll_outside.extraction import page_from_html
from crosspoll_outside.pages import Fetched
from crosspoll_outside.reading import download
from tests.limits.limit import MB, filled, limit
from tests.support import pdfs
from tests.support.outside import Outside, Reply

URL = "https://example.com/news"
SENTENCE = b"Rates rose again in March, and the bank said that more would follow. "


class Answer(BaseModel):
    text: object


def _page(content):
    page_from_html(b"<p>Its libraries are imported on first use.</p>", URL)
    return partial(page_from_html, content, URL)


def _download(*replies):
    async def fetch():
        with Outside() as site:
            site.scripted = list(replies)
            async with aclosing(Web()) as web:
                await download(web.client(allow_private=True), site.url)

    return lambda: asyncio.run(fetch())


@limit(5 * MB, "5 MB of HTML")
def page_bytes(size):
    return _page(filled(size, b"<p>%07d " + SENTENCE * 5 + b"</p>", b"<html><body>"))


@limit(50_000, "50,000 elements", far=500_000)
def page_elements(count):
    return _page(b"<html><body>" + b"<p>Yes</p>" * (count - 2))


@limit(256, "nests .* limit of 256", far=40_000)
def page_nesting(depth):
    return _page(b"<html><body>" + b"<div>" * (depth - 2) + SENTENCE)


@limit(256, "256 attributes", far=500_000)
def page_attributes(count):
    return _page(b"<p %b>Yes</p>" % b" ".join(b"a%d" % number for number in range(count)))


@limit(10 * MB, "limit of 10 MB", seconds=60)
def feed_bytes(size):
    item = b"<item><link>/%07d</link><description>" + SENTENCE * 5 + b"</description></item>"
    content = filled(size, item, b"<rss><channel>", b"</channel></rss>")
    return partial(feed_in, Fetched(URL, "", content))


@limit(32 * MB, "limit of 32 MB", far=512 * MB, megabytes=512)
def download_bytes(size):
    """With no length declared."""
    return _download(Reply(iter([b"a" * MB] * (size // MB) + [b"a" * (size % MB)])))


@limit(32 * MB, "limit of 32 MB", far=1_024 * MB, megabytes=512)
def download_bytes_unpacked(size):
    return _download(Reply(gzip.compress(bytes(size), 1), headers={"Content-Encoding": "gzip"}))


@limit(5, "more than 5 times", far=100, megabytes=512)
def download_redirects(count):
    return _download(*[Reply(status=302, headers={"Location": "/next"})] * count, Reply(SENTENCE))


@limit(2_000_000, "2,000,000 characters", far=32 * MB)
def document_characters(length):
    content = filled(length, b"# Part %07d\n" + SENTENCE * 5 + b"\n\n")
    return lambda: texts.cut(texts.from_plain(content).body)


@limit(2_000, "2,000 pages", megabytes=1_024)
def pdf_pages(count):
    content = pdfs.pdf(*["Rates rose."] * count)
    return lambda: asyncio.run(pdf.extract(content, texts.MOST_CHARACTERS))


@limit(500_000, "too long")
def model_reply_characters(length):
    return partial(extract, filled(length, b"{},", b'{"text": [', b"1]}").decode(), Answer)


@limit(32, "no complete JSON object", far=40_000)
def model_reply_nesting(depth):
    return partial(extract, '{"text":' * depth + "1" + "}" * depth, Answer)
