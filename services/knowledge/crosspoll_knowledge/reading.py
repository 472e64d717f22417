"""Gets what was offered, and reads it as what it turns out to be."""

import asyncio
import re
from datetime import datetime
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from crosspoll_common.encoding import narrow
from crosspoll_common.errors import Problem
from crosspoll_common.resources import Resources
from crosspoll_events.knowledge import ORIGINALS, DocumentOffered
from crosspoll_knowledge import pdf
from crosspoll_knowledge.texts import MOST_CHARACTERS, Text, check_length, from_plain
from crosspoll_outside import Fetched, Outside, page_from_html
from crosspoll_outside.extraction import decoded

READ_AT_ONCE = 2

_TYPES = {
    ".pdf": "application/pdf",
    ".htm": "text/html",
    ".html": "text/html",
    ".xhtml": "text/html",
    ".md": "text/markdown",
    ".markdown": "text/markdown",
    ".txt": "text/plain",
}
_PDF = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-\d")
_HTML = re.compile(rb"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)", re.IGNORECASE)
_MACHINE_TITLE = re.compile(
    r"^Microsoft \w+ - |^(?:untitled(?: document)?|document|powerpoint presentation)[ -]?\d*$"
    r"|\.(?:docx?|pptx?|xlsx?|odt|indd|dvi|tex|pdf)$",
    re.IGNORECASE,
)
"""What the program that made a PDF called it. The file's name says more."""


class Reader:
    def __init__(self, resources: Resources, outside: Outside) -> None:
        self._resources, self._outside = resources, outside
        self._slots = asyncio.Semaphore(READ_AT_ONCE)

    async def read(self, user: str, offer: DocumentOffered) -> Text:
        resources = self._resources
        if offer.summary:
            return Text(offer.summary.text, offer.summary.title)
        if offer.digest:
            content = await resources.documents.get(user, ORIGINALS + offer.edition, offer.digest)
            ending = PurePosixPath(urlsplit(offer.url).path).suffix.lower()
            original = Fetched(offer.url, _TYPES.get(ending, ""), content)
        else:
            may = offer.trusted or resources.config.allow_private_sources
            original = await self._outside.fetch(offer.url, allow_private=may)
        if original.content_type == "application/pdf" or _PDF.match(original.content):
            async with self._slots:
                return await _from_pdf(original.content)
        return await asyncio.to_thread(_from_text, original)


async def _from_pdf(content: bytes) -> Text:
    found = await pdf.extract(content, MOST_CHARACTERS)
    created = datetime.fromisoformat(found["created"]) if found["created"] else None
    title = "" if _MACHINE_TITLE.search(found["title"]) else found["title"]
    return Text(found["body"], title, created, tuple(found["warnings"]))


def _from_text(original: Fetched) -> Text:
    kind, content = original.content_type, original.content
    if "html" in kind or (not kind.startswith("text/") and _HTML.match(narrow(content[:1_000]))):
        page = page_from_html(content, original.url, original.charset)
        if not page.text:
            raise Problem("It has no text without its scripts. Print it to a PDF, and add that.")
        return Text(page.text, page.title, page.published_at)
    check_length(len(content) // 4)
    return from_plain(decoded(content, original.charset).encode() if original.charset else content)
