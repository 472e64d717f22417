"""From HTML to the words that a reader sees. The parsers are slow to import, so they wait."""

import codecs
import re
import warnings
from collections.abc import Sized
from contextlib import suppress
from copy import deepcopy
from itertools import groupby
from typing import Any

from crosspoll_common.errors import Problem
from crosspoll_outside.pages import Page, page, printable

# trafilatura imports this for its own downloader, which is not used.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")

MAX_HTML_BYTES = 5 * 2**20
MAX_ELEMENTS = 50_000
MAX_ATTRIBUTES = 256
"""Of one element. The time to build it grows with their square."""
MOST_CELLS = 1_000
"""Of one row. trafilatura's time grows with their square, so a wider page is taken whole."""
LONGEST_HEADING = 120
"""In characters. A longer one is a paragraph in large type, and should stay quotable."""

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (b"<\0", "utf-16-le"),
    (b"\0<", "utf-16-be"),
)
_DECLARED = re.compile(rb"(?:charset|encoding)\s{0,9}=[\s\"']{0,9}([\w-]{1,30})", re.I)
_ZERO = r"[0.]{1,9}(?:px|pt|r?em|%)?\s*(?:!important\s*)?(?:;|$)"
_HIDING = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)"
    rf"|opacity\s*:\s*{_ZERO}|(?:left|top|text-indent)\s*:\s*-\d{{4}})",
    re.I,
)
_NO_SIZE = re.compile(rf"font-size\s*:\s*{_ZERO}", re.I)
_REFERENCE = re.compile(r"&#(?:x0*([0-9a-f]{1,6})|0*(\d{1,7}));?", re.I)
_NO_TAG = re.compile(r"<(?!!--|[^<>]*>)")
_NEVER_SHOWN = ("script", "style", "template", "noscript", "iframe", "svg")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = ("p", "div", "li", "tr", "br", "pre", "dt", "dd", *_HEADINGS)
_DATES = (
    "//meta[@property='article:published_time' or @itemprop='datePublished'"
    " or @name='date' or @name='DC.date']/@content | //time[@itemprop='datePublished']/@datetime"
)
_LINKED_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')


def page_from_html(content: bytes, url: str, charset: str | None = None) -> Page:
    """The main text, which may be empty. It takes CPU time, so call it off the event loop."""
    import trafilatura

    if len(content) > MAX_HTML_BYTES:
        raise Problem(f"The page is over the limit of {MAX_HTML_BYTES // 2**20} MB of HTML.")
    tree = _parsed(decoded(content, charset))
    if tree is None:
        return page("", url, "")
    published = _published(tree)
    _drop_hidden(tree)
    title = tree.xpath("string(//title)").strip() or tree.xpath("string(//h1)")
    everything = "\n".join(map(_words, tree.findall("body")))
    levels = _heading_levels(tree)
    is_too_wide = tree.xpath(f"boolean(//*[self::td or self::th][{MOST_CELLS + 1}])")
    main = None if is_too_wide else trafilatura.extract(tree, include_comments=False, fast=True)
    return page(title, url, _with_headings(main or everything, levels), published)


def snippet_text(snippet: str) -> str:
    """Search services mix markup and entities into what they call text."""
    if not re.search("[<&]", snippet):
        return snippet
    try:
        tree = _parsed("<body>" + _NO_TAG.sub("&lt;", snippet))
    except Problem:
        return ""
    _drop_hidden(tree)
    return _words(tree)


def decoded(content: bytes, charset: str | None = None) -> str:
    """A mark is believed first, then valid UTF-8, which is seldom an accident, then a label."""
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return content.decode(encoding, "replace")
    declared = _DECLARED.search(content[:4096])
    for label in ("utf-8", charset, declared[1].decode() if declared else None):
        with suppress(LookupError, ValueError):
            name = codecs.lookup(label or "").name
            if not name.startswith(("utf-16", "utf-32", "punycode", "idna")):
                # As in browsers, a page that claims Latin-1 means Windows-1252.
                return content.decode("cp1252" if name == "iso8859-1" else name)
    mostly = content.decode("utf-8", "replace")
    damaged = mostly.count("\ufffd")
    sound = len(mostly) - len(mostly.encode("ascii", "ignore")) - damaged
    return mostly if sound > damaged else content.decode("cp1252", "replace")


class _Census:
    """A parser's target that builds nothing, and so can refuse a page before it is built."""

    def __init__(self) -> None:
        self._elements = 0

    def start(self, _tag: str, attributes: Sized) -> None:
        self._elements += 1
        if self._elements > MAX_ELEMENTS:
            raise Problem(f"The page is over the limit of {MAX_ELEMENTS:,} elements.")
        if len(attributes) > MAX_ATTRIBUTES:
            raise Problem(f"An element is over the limit of {MAX_ATTRIBUTES} attributes.")

    def close(self) -> None:
        pass


def _parsed(markup: str) -> Any:
    from lxml import etree, html  # type: ignore[import-untyped]

    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    content = printable(_REFERENCE.sub(_if_seen, markup)).encode()
    try:
        etree.fromstring(content, etree.HTMLParser(encoding="utf-8", target=_Census()))
        tree = html.document_fromstring(content, parser)
    except (etree.ParserError, etree.XMLSyntaxError):
        return None
    # Past its limit, the parser drops the rest of the page without a word.
    if any("depth" in error.message for error in parser.error_log):
        raise Problem("The page nests its elements past the limit of 256. Save it as text.")
    return tree


def _if_seen(reference: re.Match[str]) -> str:
    """lxml would parse a reference to a control character, and later refuse to move it."""
    code = int(reference[1], 16) if reference[1] else int(reference[2])
    return (
        "" if code in (0xFFFE, 0xFFFF) or (code < 32 and not printable(chr(code))) else reference[0]
    )


def _published(tree: Any) -> str | None:
    """Only what the page states as its date. A guess could let it into an earlier question."""
    linked = " ".join(tree.xpath("//script[@type='application/ld+json']/text()"))
    return next(iter([*tree.xpath(_DATES), *_LINKED_DATE.findall(linked)]), None)


def _drop_hidden(tree: Any) -> None:
    selectors = _hiding_selectors(" ".join(tree.xpath("//style[not(@media)]/text()")))
    hidden = set()
    for element in tree.xpath("/html/*//*"):  # A body is often hidden until its scripts have run.
        style = element.get("style", "")
        names = {f".{name}" for name in element.get("class", "").split()}
        if (
            element.tag in _NEVER_SHOWN
            or element.get("hidden", "until-found") != "until-found"
            or _HIDING.search(style)
            or (_NO_SIZE.search(style) and not element.xpath(".//*[contains(@style,'font-size')]"))
            or not selectors.isdisjoint({*names, f"#{element.get('id')}"})
        ):
            hidden.add(element)
    for parent in {element.getparent() for element in hidden}:
        for is_hidden, run in groupby(list(parent), hidden.__contains__):
            if is_hidden:
                _drop_together(*run)


def _drop_together(first: Any, *neighbours: Any) -> None:
    """One by one, each would copy all the text that those before it left behind."""
    first.tail = "".join(each.tail or "" for each in (first, *neighbours))
    for each in neighbours:
        each.getparent().remove(each)
    first.drop_tree()


def _hiding_selectors(sheet: str) -> set[str]:
    """Those of rules outside any `@media`, which hold on every screen."""
    found, depth, before = set[str](), 0, ""
    sheet = re.sub(r"/\*.*?(?:\*/|$)", "", sheet, flags=re.S)
    parts = re.split(r"([{}])", sheet)
    for text, brace in zip(parts[::2], parts[1::2], strict=False):
        if brace == "}" and depth == 1 and _HIDING.search(text):
            found.update(name.strip() for name in before.rpartition(";")[2].split(","))
        depth, before = (depth + 1, text) if brace == "{" else (max(0, depth - 1), "")
    return found


def _heading_levels(tree: Any) -> dict[str, int]:
    said = ((" ".join(one.text_content().split()), one.tag) for one in tree.iter(*_HEADINGS))
    return {text: int(tag[1]) for text, tag in said if 0 < len(text) <= LONGEST_HEADING}


def _with_headings(text: str, levels: dict[str, int]) -> str:
    """trafilatura's own Markdown would bring emphasis and escapes into quotes as well."""
    marks = {heading: "#" * level + " " for heading, level in levels.items()}
    return "\n".join(marks.get(" ".join(line.split()), "") + line for line in text.split("\n"))


def _words(tree: Any) -> str:
    tree = deepcopy(tree)
    for element in tree.iter(*_BLOCKS, "td", "th"):
        element.tail = ("\n" if element.tag in _BLOCKS else " ") + (element.tail or "")
    lines = (" ".join(line.split()) for line in tree.text_content().splitlines())
    return "\n".join(filter(None, lines))
