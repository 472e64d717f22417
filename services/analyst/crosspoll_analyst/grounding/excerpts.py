"""Whole sentences of a source, and what a reader needs in order to understand them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from crosspoll_analyst.grounding.words import plain
from crosspoll_common.prose import count_words, is_heading, sentence_spans
from crosspoll_common.sites import site_of
from crosspoll_events.answers import CitedSource
from crosspoll_events.evidence import Evidence

JOTTING = 12
"""Words a sentence, on average."""

_LEANS = re.compile(
    r"^(?:\S+ ){0,4}?(?:he|she|they|it|his|her|their|its|this|these|those)\b|^(?:that|such)\b",
    re.IGNORECASE,
)
_BULLET = re.compile(r"(?:^|\n)[ \t>]*(?:[-*+•◦‣]|\d{1,2}[.)])[ \t]+$")
_CHECKBOXES = {"[ ] ": "To do: ", "[x] ": "Done: ", "[X] ": "Done: "}


@dataclass(frozen=True)
class Excerpt:
    evidence: Evidence
    place: int
    """That of its evidence."""
    start: int
    end: int
    heading: str = ""
    """The nearest above it, or the line that introduces its list."""
    previous: str = ""
    columns: tuple[str, ...] = ()
    """If it is a row of a table."""
    is_item: bool = False

    @property
    def quote(self) -> str:
        return self.evidence.text[self.start : self.end]

    @property
    def text(self) -> str:
        """The quote as it reads in a summary."""
        text = plain(self.quote)
        if self.columns and "\n" not in self.quote:
            cells = zip(self.columns, _cells(text), strict=False)
            return ", ".join(f"{column}: {cell}".lstrip(": ") for column, cell in cells if cell)
        return _CHECKBOXES[text[:4]] + text[4:] if text[:4] in _CHECKBOXES else text

    @cached_property
    def is_prose(self) -> bool:
        """It is part of running text, and no item, row or jotting."""
        is_finished = self.quote.rstrip("\"'\u201d)").endswith((".", "!"))
        is_long = count_words(self.text) > JOTTING
        flows = is_long or (is_finished and not is_jotted(self.evidence.text))
        return flows and not self.is_item and not self.columns

    @property
    def leans_back(self) -> bool:
        """It makes sense only after the sentence before."""
        return self.previous.endswith("?") or bool(_LEANS.match(self.text))

    @property
    def only_introduces(self) -> bool:
        return self.text.endswith("?") or (self.text.endswith(":") and len(self.text.split()) < 8)

    @property
    def subject(self) -> str:
        title = self.evidence.title.replace("_", " ")[:120]
        return ", ".join(dict.fromkeys(part for part in (title, self.heading) if part))

    @property
    def in_context(self) -> str:
        text = f"{self.previous} {self.text}".strip() if self.leans_back else self.text
        return f"{self.subject}: {text}" if self.subject else text

    def cited(self) -> CitedSource:
        source = self.evidence
        return CitedSource(
            title=source.title,
            url=source.url,
            quote=self.quote,
            kind=source.kind,
            publisher=source.publisher,
            published_at=source.published_at,
        )


def excerpts(evidence: Evidence, place: int) -> list[Excerpt]:
    """One for each sentence. Headings are context, unless there is nothing else."""
    text, spans = evidence.text, sentence_spans(evidence.text)
    found: list[Excerpt] = []
    heading = introduction = previous = ""
    columns: tuple[str, ...] = ()
    for start, end in spans:
        sentence = plain(text[start:end])
        is_row, is_item = text[start] == "|", bool(_BULLET.search(text[max(0, start - 16) : start]))
        if is_heading(text[start:end]):
            heading, introduction, previous, columns = sentence[:120], "", "", ()
        elif is_row and re.match(r"\s*\|[ :]*-{2}", text[end : end + 16]):
            columns = _cells(sentence)
        else:
            if is_item and previous.endswith(":"):
                introduction = previous.rstrip(":")[:120]
            above = introduction if is_item and introduction else heading
            header = columns if is_row else ()
            found.append(Excerpt(evidence, place, start, end, above, previous, header, is_item))
            previous = sentence
    return found or [Excerpt(evidence, place, *span) for span in spans]


def is_jotted(text: str) -> bool:
    return count_words(text) <= JOTTING * len(sentence_spans(text))


def origin(evidence: Evidence) -> str:
    """Passages with the same origin cannot corroborate each other."""
    return site_of(evidence.publisher) or evidence.document_id or evidence.url or evidence.title


def everything_in(evidence: Sequence[Evidence]) -> list[Excerpt]:
    return [excerpt for place, one in enumerate(evidence) for excerpt in excerpts(one, place)]


def _cells(row: str) -> tuple[str, ...]:
    return tuple(cell.strip() for cell in row.strip("|").split("|"))
