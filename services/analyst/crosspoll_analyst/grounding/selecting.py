"""From all that the searches found, the few passages that bear on the question."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from crosspoll_analyst.grounding.injections import addresses_a_model, without_injections
from crosspoll_analyst.grounding.judges import Judge
from crosspoll_analyst.grounding.names import missing_names
from crosspoll_analyst.grounding.standing import is_untrusted
from crosspoll_analyst.grounding.words import terms, words
from crosspoll_common.local_models import LocalModels
from crosspoll_common.prose import count_words, passages, sentences
from crosspoll_events.evidence import Evidence

LEAST_RELEVANCE = 0.005
LONGEST_PAGE = 100_000
"""In characters. The rest of a page is not read."""
LONGEST_PASSAGE = 200
"""In words. Anything longer is cut."""
MOST_RANKED = 32
MOST_COMPARED = 8
LEAST_LIKENESS = 0.5
LEAST_LIKENESS_OF_JOTTINGS = 0.3
JOTTING = 12
"""Words a sentence, on average."""


async def select(
    question: str, candidates: Sequence[Evidence], models: LocalModels, *, most: int = 8
) -> list[Evidence]:
    """What is pinned first, and what is untrusted last. Each text is an exact part of its page."""
    found = _distinct(passage for candidate in candidates for passage in _passages(candidate))
    unranked = _likeliest(question, [passage for passage in found if not passage.relevance])
    judge = Judge(models)
    scores = await judge.rank(question, [_titled(passage) for passage in unranked])
    ranked = [passage for passage in found if passage.relevance] + [
        passage.model_copy(update={"relevance": score})
        for passage, score in zip(unranked, scores, strict=True)
    ]
    bearing = [one for one in ranked if one.pinned or one.relevance >= LEAST_RELEVANCE]
    bearing = bearing or await _in_other_words(question, ranked, judge)
    best = sorted(bearing, key=lambda one: (not one.pinned, -one.worth))[:most]
    return sorted(best, key=is_untrusted)


async def _in_other_words(question: str, ranked: list[Evidence], judge: Judge) -> list[Evidence]:
    """The reranker learned from web pages, and misses that `wifi pw` is a wireless password.

    So one of the person's own passages may answer by meaning, if it has the question's names.
    """
    own = [one for one in ranked if one.is_own and not missing_names(question, _titled(one))]
    own = sorted(own, key=lambda one: -one.relevance)[:MOST_COMPARED]
    likeness = await judge.resemble(question, [_titled(one) for one in own])
    alike = [
        (cosine, one)
        for cosine, one in zip(likeness, own, strict=True)
        if cosine >= (LEAST_LIKENESS_OF_JOTTINGS if _is_jotted(one.text) else LEAST_LIKENESS)
    ]
    return [max(alike, key=lambda pair: pair[0])[1]] if alike else []


def _is_jotted(text: str) -> bool:
    return count_words(text) <= JOTTING * len(sentences(text))


def _passages(page: Evidence) -> Iterator[Evidence]:
    if addresses_a_model(page.title):
        page = page.model_copy(update={"title": page.publisher or "Untitled", "relevance": 0})
    for part in without_injections(page.text[:LONGEST_PAGE]):
        if part == page.text and 0 < count_words(part) <= LONGEST_PASSAGE:
            yield page
        else:
            yield from (page.model_copy(update={"text": t, "relevance": 0}) for t in passages(part))


def _distinct(found: Iterable[Evidence]) -> list[Evidence]:
    """A story that many sites reprint is one source. Notes of different days are not one."""
    kept: dict[object, Evidence] = {}
    for one in sorted(found, key=lambda one: (not one.pinned, -one.standing, -one.relevance)):
        whose = (one.title, one.published_at) if one.is_own else None
        kept.setdefault((whose, *words(one.text)), one)
    return list(kept.values())


def _likeliest(question: str, found: list[Evidence]) -> list[Evidence]:
    """Those worth the reranker's time: they have the question's rarer words."""
    asked = terms(question)
    shared = [asked & terms(one.text) for one in found]
    spread = Counter(term for held in shared for term in held)
    promise = [sum(spread[term] ** -0.5 for term in sorted(held)) for held in shared]
    order = sorted(range(len(found)), key=lambda n: (not found[n].pinned, -promise[n]))
    return [found[n] for n in order[:MOST_RANKED]]


def _titled(passage: Evidence) -> str:
    return f"{passage.title}: {passage.text}" if passage.title else passage.text
