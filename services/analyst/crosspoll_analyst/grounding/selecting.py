"""From all that the searches found, the few passages that bear on the question."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from crosspoll_analyst.grounding.excerpts import everything_in, is_jotted
from crosspoll_analyst.grounding.injections import addresses_a_model, without_injections
from crosspoll_analyst.grounding.judges import Judge
from crosspoll_analyst.grounding.names import missing_names
from crosspoll_analyst.grounding.standing import is_untrusted
from crosspoll_analyst.grounding.words import overlap, terms, words
from crosspoll_common.local_models import LocalModels
from crosspoll_common.prose import count_words, passages
from crosspoll_events.evidence import Evidence

LEAST_RELEVANCE = 0.005
FAINT_RELEVANCE = 0.0002
LEAST_RELEVANCE_OF_A_SENTENCE = 0.03
LONGEST_PAGE = 100_000
"""In characters. The rest of a page is not read."""
LONGEST_PASSAGE = 200
"""In words. Anything longer is cut."""
MOST_RANKED = 32
MOST_COMPARED = 8
LEAST_LIKENESS = 0.5
LEAST_LIKENESS_OF_JOTTINGS = 0.3


async def select(
    question: str,
    candidates: Sequence[Evidence],
    models: LocalModels,
    *,
    most: int = 8,
    most_ranked: int = MOST_RANKED,
) -> list[Evidence]:
    """What is pinned first, and what is untrusted last. Each text is an exact part of its page."""
    found = _distinct(passage for candidate in candidates for passage in _passages(candidate))
    unranked = _likeliest(question, [one for one in found if not one.relevance])[:most_ranked]
    judge = Judge(models)
    scores = await judge.rank(question, [_titled(passage) for passage in unranked])
    ranked = [passage for passage in found if passage.relevance] + [
        passage.model_copy(update={"relevance": score})
        for passage, score in zip(unranked, scores, strict=True)
    ]
    bearing = [one for one in ranked if one.pinned or one.relevance >= LEAST_RELEVANCE]
    bearing = bearing or await _in_passing(question, ranked, judge)
    bearing = bearing or await _in_other_words(question, ranked, judge)
    best = sorted(bearing, key=lambda one: (not one.pinned, -one.worth))[:most]
    return sorted(best, key=is_untrusted)


def coverage(question: str, texts: Sequence[str]) -> list[float]:
    """Each text's share of the question's words. One that few of them have weighs more."""
    asked = terms(question)
    shared = [sorted(asked & terms(text)) for text in texts]
    spread = Counter(term for held in shared for term in held)
    whole = sum(count**-0.5 for count in spread.values())
    return [sum(spread[term] ** -0.5 / whole for term in held) for held in shared]


async def _in_passing(question: str, ranked: list[Evidence], judge: Judge) -> list[Evidence]:
    """A passage on another subject ranks low, though one of its sentences may answer."""
    faint = [one for one in ranked if one.relevance >= FAINT_RELEVANCE]
    said = everything_in(sorted(faint, key=lambda one: -one.worth)[:2])
    likely = sorted(said, key=lambda one: -overlap(question, one.text))[:MOST_COMPARED]
    scores = await judge.rank(question, [one.in_context for one in likely])
    answering = [
        one.evidence.model_copy(update={"relevance": score})
        for score, one in zip(scores, likely, strict=True)
        if score >= LEAST_RELEVANCE_OF_A_SENTENCE
    ]
    return sorted(answering, key=lambda one: -one.worth)[:1]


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
        if cosine >= (LEAST_LIKENESS_OF_JOTTINGS if is_jotted(one.text) else LEAST_LIKENESS)
    ]
    return [max(alike, key=lambda pair: pair[0])[1]] if alike else []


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
    """First, those most worth the reranker's time: they have the question's rarer words."""
    promise = coverage(question, [one.text for one in found])
    order = sorted(range(len(found)), key=lambda n: (not found[n].pinned, -promise[n]))
    return [found[n] for n in order]


def _titled(passage: Evidence) -> str:
    return f"{passage.title}: {passage.text}" if passage.title else passage.text
