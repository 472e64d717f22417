"""What survives of a model's draft."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from crosspoll_analyst.grounding.excerpts import Excerpt
from crosspoll_analyst.grounding.injections import addresses_a_model
from crosspoll_analyst.grounding.judges import Judge
from crosspoll_analyst.grounding.quotes import locate
from crosspoll_analyst.grounding.support import check_support
from crosspoll_analyst.grounding.words import plain, words
from crosspoll_common.prose import sentences
from crosspoll_events.answers import DraftSentence, RemovedSentence
from crosspoll_events.evidence import Evidence

MOST_SENTENCES = 24

_ADDRESS = r"(?:\b[a-z]{2,10}://|\bwww\.|\bmailto:|\bjavascript:)[^\s<>()]*[^\s<>().,;]"
_ASIDE = re.compile(rf"\s?[(<](?:(?:see|source:?) )?{_ADDRESS}[)>]", re.IGNORECASE)
_LINK = re.compile(rf"{_ADDRESS}|\]\(|<(?:a|img)\s", re.IGNORECASE)
_HOST = re.compile(r"\b[\w-]{2,63}\.[a-z]{2,24}\b(?:/[\w/-]*)?")


@dataclass(frozen=True)
class Grounded:
    """A sentence of the answer, and what it rests on."""

    text: str
    excerpt: Excerpt
    support: float = 1


async def check_draft(
    draft: Sequence[DraftSentence], evidence: Sequence[Evidence], judge: Judge
) -> tuple[list[Grounded], list[RemovedSentence]]:
    removed: list[RemovedSentence] = []
    claims: list[tuple[str, Excerpt]] = []
    written = [(text, item) for item in draft for text in sentences(_unlinked(item.text))]
    for text, item in written[:MOST_SENTENCES]:
        excerpt = locate(item.quote, evidence, item.evidence)
        if objection := _objection(text, excerpt):
            removed.append(_removal(text, objection))
        elif excerpt:
            claims.append((text, excerpt))
    kept: dict[tuple[str, ...], Grounded] = {}
    for (text, excerpt), finding in zip(claims, await check_support(claims, judge), strict=True):
        if finding.verdict == "supported":
            kept.setdefault(tuple(words(text)), Grounded(text, excerpt, finding.support))
        else:
            removed.append(_removal(text, finding.reason))
    if beyond := written[MOST_SENTENCES:]:
        limit = f"Only the first {MOST_SENTENCES} sentences are checked; the rest were dropped."
        removed.append(_removal(beyond[0][0], limit))
    return list(kept.values()), removed


def _objection(text: str, excerpt: Excerpt | None) -> str:
    if excerpt is None:
        return "Its quote is in none of the sources."
    known = f"{excerpt.in_context} {excerpt.evidence.publisher}"
    if _LINK.search(text) or any(host not in known for host in _HOST.findall(text)):
        return "It holds a link that the model wrote."
    if addresses_a_model(excerpt.quote):
        return "Its quote gives orders to a model."
    return ""


def _unlinked(text: str) -> str:
    return _ASIDE.sub("", plain(text))


def _removal(text: str, reason: str) -> RemovedSentence:
    """Removed sentences are shown too, so an invented link must not live on in one."""
    return RemovedSentence(text=re.sub(f"(?i){_ADDRESS}", "(link)", text), reason=reason)
