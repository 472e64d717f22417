"""Cuts text into sentences and passages. Every piece is an exact substring, so it can be quoted."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

LONGEST_SENTENCE = 1000
"""In characters. Text that never ends a sentence is cut at a clause, or failing that anywhere."""
WRAPPED_WIDTH = 55
"""A line this long may have been broken by an editor. A shorter one was ended on purpose."""
NARROWEST_COLUMN = 40

IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{IDEOGRAPHS}]|[^\s{IDEOGRAPHS}]{{1,40}}")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|[\r\n]|$)")
_HEADING = re.compile(r"#{1,6}\s")
_ITEM = re.compile(r"(?:[-*+•◦‣–]|\d{1,2}[.)])[ \t]+")  # noqa: RUF001
_QUOTED = re.compile(r"(?:>[ \t]*)+")
_FIELD = re.compile(r"\**[A-Z][\w ]{0,24}\**:\**\s")
_UNFINISHED = re.compile(r"(?:,|n['’]t| (?:not?|never|the|of|and|or|that|if|unless|to))$")  # noqa: RUF001
_FENCES = ("```", "~~~")
_STOP = re.compile(
    r"(?<![.!?…])([.!?…]++)[\"'”’)\]*_]{0,4}(?:\[[\w ]{1,16}\]){0,8}\s+"  # noqa: RUF001
    r"|[。！？।؟]+[」』”）]?\s*"  # noqa: RUF001
)
_LAST_WORD = re.compile(r"[\w.]*$")
_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]|[A-Z]")
_NEVER_LAST = re.compile(
    r"Mr|Mrs|Ms|Mx|Dr|Prof|Rev|Hon|Gen|Col|Lt|Sgt|Capt|Sen|Rep|Gov|Pres|Mt|Ft|Messrs"
    r"|(?i:vs?|cf|e\.g|i\.e|viz|approx|incl|excl|esp|ca)|c"
)
_SOMETIMES_LAST = re.compile(
    r"(?i:inc|ltd|co|corp|bros|plc|jr|sr|st|ave|rd|etc|al|dept|est|no|nos|fig|vol|pp?|ch|sec|art"
    r"|ext|tel|rs|min|max|hrs?|mtg|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec"
    r"|mon|tues?|wed|thu|thurs|fri)"
)
_OPENER = re.compile(
    r"(?:The|This|That|These|Those|There|It|Its|He|She|They|We|I|You|His|Her|Their|Our|A|An|In|On"
    r"|At|As|But|And|If|When|After|However|Then|Some|Many|Most|Please|What|Do|Ignore)(?![\w.])"
)


def sentences(text: str) -> list[str]:
    """A heading, a list item, a table row and a line of code each count as one."""
    return [text[start:end] for start, end in sentence_spans(text)]


def sentence_spans(text: str) -> list[Span]:
    """Where each sentence starts and ends. A heading keeps its `#`; an item loses its bullet."""
    return [
        piece
        for block, is_prose in _blocks(text)
        for sentence in (_split(text, *block) if is_prose else [block])
        for piece in _bounded(text, *sentence)
        if any(character.isalnum() for character in text[piece[0] : piece[1]])
    ]


def passages(text: str, words: int = 120) -> list[str]:
    """Runs of whole sentences, of at most `words` unless one sentence is longer.

    A heading opens a passage and stays with what follows it.
    """
    found: list[Span] = []
    size, has_body, previous_end = 0, False, 0
    for start, end in sentence_spans(text):
        sentence = text[start:end]
        length, heads = count_words(sentence), is_heading(sentence)
        overflows = size + length > words
        opens_paragraph = text.count("\n", previous_end, start) > 1 and size > words / 2
        if not found or size > words or (has_body and (heads or overflows or opens_paragraph)):
            line_start = text.rfind("\n", previous_end, start) + 1
            bulleted = (line_start or not found) and _ITEM.fullmatch(text, line_start, start)
            found.append((line_start if bulleted else start, end))
            size = 0
        found[-1] = (found[-1][0], end)
        size, has_body, previous_end = size + length, not heads, end
    return [text[start:end] for start, end in found]


def is_heading(sentence: str) -> bool:
    return bool(_HEADING.match(sentence))


def count_words(text: str) -> int:
    """In scripts that are written without spaces, each character counts."""
    return len(_WORD.findall(text))


def _blocks(text: str) -> Iterator[tuple[Span, bool]]:
    """Stretches that no sentence crosses, and whether each may hold several."""
    paragraph: Span | None = None
    previous, in_code = "", False
    for found in _LINE.finditer(text):
        line = found[0].lstrip("\ufeff").lstrip()
        if not in_code and (quoted := _QUOTED.match(line)):
            line = line[quoted.end() :]
        start, line = found.end() - len(line), line.rstrip()
        end = start + len(line)
        is_fence = line.startswith(_FENCES) and line.count(line[:3]) == 1
        is_rule = not line.strip("-=_* ")
        stands_alone = in_code or is_fence or is_rule or line.startswith("|") or is_heading(line)
        item = _ITEM.match(line)
        initial = text[paragraph[0] : paragraph[0] + 1] if paragraph else ""
        if paragraph and (stands_alone or item or not _continues(initial, previous, line)):
            yield paragraph, True
            paragraph = None
        if is_fence:
            in_code = not in_code
        elif stands_alone:
            yield (start, end), False
        else:
            paragraph = (paragraph[0] if paragraph else start + (item.end() if item else 0), end)
        previous = line
    if paragraph:
        yield paragraph, True


def _continues(initial: str, previous: str, line: str) -> bool:
    """A small letter shows that a line runs on, except in jottings that have no capitals."""
    if previous.endswith("-->"):
        return False
    is_jotted = initial.islower() and len(previous) < NARROWEST_COLUMN
    if (line[0].islower() and not is_jotted) or _UNFINISHED.search(previous[-12:]):
        return True
    return len(previous) >= WRAPPED_WIDTH and not _FIELD.match(line)


def _split(text: str, start: int, end: int) -> Iterator[Span]:
    for stop in _STOP.finditer(text, start, end):
        before = text[max(start, stop.start() - 16) : stop.start()]
        if _ends_sentence(before, stop[1], text[stop.end() : stop.end() + 12]):
            yield start, stop.start() + len(stop[0].rstrip())
            start = stop.end()
    yield start, end


def _ends_sentence(before: str, mark: str | None, after: str) -> bool:
    if mark is None:
        return True
    if after[:1].islower() or after.startswith("."):
        # People who never use capitals still end sentences, after a word too long to be cut short.
        return mark == "." and bool(re.search(r"(?<![\w.])(?!approx)[a-z]{5,}$", before))
    if mark != ".":
        return True
    word = last[0] if (last := _LAST_WORD.search(before)) else ""
    if _NEVER_LAST.fullmatch(word):
        return False
    if _INITIALS.fullmatch(word) or _SOMETIMES_LAST.fullmatch(word):
        return bool(_OPENER.match(after))
    return True


def _bounded(text: str, start: int, end: int) -> Iterator[Span]:
    while end - start > LONGEST_SENTENCE:
        earliest, latest = start + LONGEST_SENTENCE // 2, start + LONGEST_SENTENCE
        breaks = (text.rfind(mark, earliest, latest) + 1 for mark in ("\n", "; ", ", ", " "))
        cut = next((place for place in breaks if place), latest)
        yield _stripped(text, start, cut)
        start = cut
    yield _stripped(text, start, end)


def _stripped(text: str, start: int, end: int) -> Span:
    piece = text[start:end].lstrip()
    return end - len(piece), end - len(piece) + len(piece.rstrip())
