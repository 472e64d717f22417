"""The stance that a sentence's words take: what moved, which way, and against what."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml

from crosspoll_domain_pack.vetting import tidy

REACH = 5
"""In words: how far a move may stand from what moves."""
NEGATION_REACH = 3
LONGEST_PHRASE = 4
HEADLINE_WORDS = 14
"""In a longer text each sign counts for less, since some turn up by chance."""

# A clause that opens with one of these counts for so much. The main clause counts for 1.
_LINKS = {
    **dict.fromkeys(("but", "however", "yet"), 1.3),
    **dict.fromkeys(("as", "after", "amid", "on", "following", "because", "due", "citing"), 0.45),
    **dict.fromkeys(("while", "whereas", ";", "."), 0.7),
    **dict.fromkeys(("despite", "although", "though", "if", "whether"), 0.2),
    # What a product is for, which is no news.
    **dict.fromkeys(("provides", "designed", "enables", "helps", "specializes"), 0.25),
    **dict.fromkeys(("compared", "versus", "vs", "against"), 0.1),
}
_WORD = re.compile(r"[a-z]+(?:['&][a-z]+)?|\d[\d.,]*\d|\d|[;,%]|\.(?= [a-z]{3})")
_CURRENCY = re.compile(r"\b(eur|usd|gbp|sek|rs)\.?(?=-?\d)")
_TRANSITIVE = re.compile(r"cut|slash|trim|reduc|rais|hik|boost|lift|lower|higher|par[ei]|ris|grow")
_RAISES = re.compile(r"rais")
_RATED = re.compile(
    r"\b(?:to|with an?|at|an?|maintains?|reiterates?|retains?) ['\"]?(?:strong |decent )?"
    r"(buy|sell)['\"]?(?= rating| call| on | from | at | with |[,.:;]|$)"
)
_POSITION = re.compile(
    r"\$[a-z]{1,5} (long|short)\b(?![ -](?:term|interest))|\b(long|short) \$[a-z]"
)
_AMOUNT = r"(-?\d[\d,]*(?:\.\d+)?) ?(bn|billion|mn|million|m|crore|cr)?\b"
_NOT_A_YEAR = r"(?<![\d.,a-z])(?!(?:19|20)\d\d\b(?![.,]\d))"
_COMPARISON = re.compile(
    rf"{_NOT_A_YEAR}{_AMOUNT}(?:\D|\b(?:19|20)\d\d\b){{0,60}}?"
    rf"\b(?:compared (?:to|with)|versus|vs|against|from)\b(\D{{0,30}}){_NOT_A_YEAR}{_AMOUNT}"
)
_QUOTATION = re.compile(r",\W{1,2} (?:\S+ ){0,3}(?:said|says|wrote|writes|added|told)\b")
_SIGNED_PERCENT = re.compile(r"(?<![\w%-])([+-])\d[\d.]*%")


class Term(NamedTuple):
    kind: str
    words: str
    place: int


def leaning(text: str) -> float:
    """Above 0 for good news and below for bad. One plain sign in the main clause makes 1."""
    text = _CURRENCY.sub(r"\1 ", tidy(text).lower())
    words = _WORD.findall(text)
    total = sum(weight * _clause_leaning(clause) for weight, clause in _clauses(_terms(words)))
    total = _comparison(text) or total + 1.5 * _call(text, words)
    total += sum(1 if sign == "+" else -1 for sign in _SIGNED_PERCENT.findall(text)[:1])
    is_opinion = "?" in text or bool(_QUOTATION.search(text))
    dilution = math.sqrt(max(len(words) / HEADLINE_WORDS, 1))
    return total * (0.4 if is_opinion else 1) / dilution


def _terms(words: Sequence[str]) -> Iterator[Term]:
    kinds, place = _lexicon()[0], 0
    while place < len(words):
        phrases = (" ".join(words[place : place + n]) for n in range(LONGEST_PHRASE, 0, -1))
        phrase = next((each for each in phrases if each in kinds), words[place])
        yield Term(kinds.get(phrase, "other"), phrase, place)
        place += phrase.count(" ") + 1


def _clauses(terms: Iterator[Term]) -> Iterator[tuple[float, list[Term]]]:
    weight, clause = 1.0, list[Term]()
    has_spoken = False
    for term in terms:
        ends_concession = term.words == "," and weight < 0.3
        if term.words in _LINKS or ends_concession:
            yield weight, clause
            has_spoken = has_spoken or (weight > 0.3 and bool(_clause_leaning(clause)))
            weight, clause = _LINKS.get(term.words, 1.0), []
            if not has_spoken and weight > 0.3:  # As in "Acme said on Monday that sales rose".
                weight = 1.0
        else:
            clause.append(term)
    yield weight, clause


def _clause_leaning(clause: Sequence[Term]) -> float:
    signs: list[tuple[Term, float]] = []
    moved = set()
    for term in clause:
        if term.kind in ("up", "down"):
            subject = _what_moves(term, clause)
            moved.add(subject)
            sign = 1.0 if term.kind == "up" else -1.0
            if subject and subject.kind != "goods":
                sign *= -1.2 if subject.kind == "harms" else -0.9
            elif subject:
                sign *= 1.2
            elif _RAISES.match(term.words):  # Money, most often.
                sign = 0
            signs.append((term, sign))
        elif term.kind in ("good", "bad"):
            signs.append((term, 0.9 if term.kind == "good" else -0.9))
    signs += [(term, -0.7) for term in clause if term.kind == "harms" and term not in moved]
    negations = [term.place for term in clause if term.kind == "negations"]
    total, weight = 0.0, 1.0
    for term, sign in sorted(signs, key=lambda each: each[0].place):
        is_negated = any(0 < term.place - place <= NEGATION_REACH + 1 for place in negations)
        total += weight * sign * (-0.5 if is_negated else 1)
        weight *= 0.8 if sign else 1  # News says first what matters most.
    return total


def _what_moves(move: Term, clause: Sequence[Term]) -> Term | None:
    things = [term for term in clause if term.kind in ("goods", "burdens", "harms")]
    before = [term for term in things if 0 < move.place - term.place <= 2 * REACH]
    after = [term for term in things if 0 < term.place - move.place <= REACH]
    following = next((term.words for term in clause if term.place > move.place), "")
    takes_object = bool(_TRANSITIVE.match(move.words)) or following in ("in", "of")
    if after and (not before or (takes_object and after[0].place - move.place <= 3)):
        # The last noun of "net loss" or "production costs" is the one that counts.
        return next((term for term in after if term.place == after[0].place + 1), after[0])
    return before[-1] if before else None


def _call(text: str, words: Sequence[str]) -> float:
    if position := _POSITION.search(text):
        return 1 if "long" in position.groups() else -1
    verb = rated[1] if (rated := _RATED.search(text)) else "".join(words[:1])
    return 0 if text.startswith(("sell-", "short-", "short term")) else _lexicon()[1].get(verb, 0)


def _comparison(text: str) -> float:
    """Of bare figures, as in "a profit of 5 million, compared with 8 million"."""
    if not (found := _COMPARISON.search(text)):
        return 0
    lead = list(_terms(_WORD.findall(text[: found.start()])))
    things = [term for term in lead if term.kind in ("goods", "burdens", "harms")]
    if not things or any(term.kind in ("up", "down") for term in lead):
        return 0
    now, then = _size(found[1], found[2]), _size(found[4], found[5])
    is_wanted = things[-1].kind == "goods"
    was_wanted = "profit" in found[3] or (is_wanted and "loss" not in found[3])
    change = (now if is_wanted else -abs(now)) - (then if was_wanted else -abs(then))
    return 1.6 * ((change > 0) - (change < 0))


def _size(number: str, unit: str | None) -> float:
    return float(number.replace(",", "")) * (1000 if unit in ("bn", "billion") else 1)


@cache
def _lexicon() -> tuple[dict[str, str], dict[str, int]]:
    """The kind of each phrase, and the sign of each call."""
    lists = yaml.safe_load(Path(__file__).with_name("lexicon.yaml").read_text("utf-8"))
    calls = lists.pop("calls")
    written = {
        re.sub("[_-]", " ", entry): kind
        for kind, entries in lists.items()
        for entry in entries.split()
    }
    inflected = {
        form: kind
        for phrase, kind in written.items()
        if kind not in ("negations", "idle")
        for form in _inflections(phrase, is_noun=kind in ("goods", "burdens", "harms"))
    }
    return inflected | written, calls


def _inflections(word: str, *, is_noun: bool) -> list[str]:
    stem = f"{word[:-1]}i" if re.search("[^aeiou]y$", word) else word.removesuffix("e")
    plurals = [f"{word}s", f"{stem}es"]
    doubled = word + word[-1]
    tenses = [f"{stem}ed", f"{word.removesuffix('e')}ing", f"{doubled}ed", f"{doubled}ing"]
    return plurals if is_noun else plurals + tenses
