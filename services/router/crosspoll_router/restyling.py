"""Puts a card's text in the person's taste, as far as that can be done without changing a fact.

So nothing is shortened, lengthened or made a table, and no greeting or emoji is added.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from crosspoll_events.preferences import ANY, OWN, Preference, Trait
from crosspoll_events.style import BULLET, EMOJI, as_letter, layout_of

# Someone else's words, code, addresses and links.
_VERBATIM = re.compile(r'(“[^“”]*”|"[^"]*"|`[^`]*`|(?<!\S)\S*[/@]\S*)')
_ABBREVIATIONS = ("[A-Za-z]", "Dr|Mr|Ms|St|Jr|Sr|Co|Mt|vs|cf", "Mrs|Inc|Ltd|etc", "Prof|Corp|Dept")
_SENTENCE_END = re.compile(
    "".join(rf"(?<!\b(?:{words})\.)" for words in _ABBREVIATIONS)
    + r"(?:(?<=[a-z)%][.!?])|(?<=:\d\d\.)) (?=[A-Z])"
)
# "Sales are up 🎉. Costs…" and "Sales are up! 🎉 Costs…". With no stop, it may be within a name.
_EMOJI_END = re.compile(rf"(?:{EMOJI.pattern}[.!?]|[a-z)%][.!?] ?{EMOJI.pattern}) (?=[A-Z])")
_TIMETABLE = re.compile(r"([^:]+:) (\d\d:\d\d .+)")
_NEXT_TIME = re.compile(r"(?:, | and )(?=\d\d:\d\d )")
_STATUS_MARKS = frozenset("✅☑✔✓❌❎✖✗⚠⛔🚫❗❓👍👎🔴🟠🟡🟢📈📉⭐")


def restyled(text: str, tastes: Sequence[Preference]) -> tuple[str, list[Preference]]:
    """The new text, and the tastes that made a difference to it."""
    applied = []
    for trait, restyle in _RESTYLES.items():
        for taste in (taste for taste in tastes if taste.trait == trait):
            if (new := restyle(text, taste)) != text and new.strip():
                text = new
                applied.append(taste)
    return text, applied


def _term(text: str, taste: Preference) -> str:
    """Only a term that the person swapped on cards, and only where it is no name."""
    if taste.plugin not in (OWN, ANY):
        return text
    term = re.compile(rf"(?<![\w.-]){re.escape(taste.term)}(?![\w'-]|\.\w)")
    return _in_own_words(text, lambda words: term.sub(lambda _: taste.value, words))


def _emoji(text: str, taste: Preference) -> str:
    def strip(words: str) -> str:
        def kept(found: re.Match[str]) -> str:
            before, after = words[: found.start()], words[found.end() :]
            # With no word beside it, it may be all that there is of a name.
            decorates = before.rstrip(".,:!?")[-1:].isalpha() or after[:1].isalpha()
            if not decorates or not _STATUS_MARKS.isdisjoint(found[0]):
                return found[0]
            is_between = before[-1:].strip() and after[:1].strip(" \n.,:;!?)")
            return " " if is_between else ""

        return re.sub(f" ?{EMOJI.pattern} ?", kept, words)

    return _in_own_words(text, strip) if taste.value == "none" else text


def _greeting(text: str, taste: Preference) -> str:
    letter = as_letter(text)
    if letter.greeting and taste.value == "none":
        return letter.body[:1].upper() + letter.body[1:] + letter.closing
    return text.replace(letter.greeting, taste.term, 1) if letter.greeting and taste.term else text


def _sign_off(text: str, taste: Preference) -> str:
    letter = as_letter(text)
    if not letter.sign_off:
        return text
    closing = letter.closing.replace(letter.sign_off, taste.term or letter.sign_off, 1)
    return letter.opening + letter.body + ("" if taste.value == "none" else closing)


def _layout(text: str, taste: Preference) -> str:
    letter = as_letter(text)
    lines = [line for line in letter.body.splitlines() if line.strip()]
    if taste.value == "bullets" and layout_of(letter.body) == "prose":
        points = list(_as_points(lines))
        if len(points) > 1:
            opening = letter.opening if "\n" in letter.opening else f"{letter.opening.rstrip()}\n"
            return (opening + "\n".join(points)).lstrip() + re.sub("^ ", "\n", letter.closing)
    elif taste.value == "prose" and any(map(BULLET.match, lines)):
        return letter.opening + _as_prose(letter.body) + letter.closing
    return text


def _as_points(lines: list[str]) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if BULLET.match(line) or line.endswith(":"):
            yield line
        elif _VERBATIM.search(line):
            yield f"- {line}"
        elif (table := _TIMETABLE.fullmatch(line)) and _NEXT_TIME.search(line):
            yield table[1]
            yield from (f"- {entry}" for entry in _NEXT_TIME.split(table[2].removesuffix(".")))
            if number < len(lines):  # What follows is not under that heading.
                yield ""
        else:
            yield from (f"- {sentence}" for sentence in _sentences(line))


def _sentences(line: str) -> list[str]:
    parts = _EMOJI_END.sub(lambda end: f"{end[0][:-1]}\n", line).split("\n")
    return [sentence for part in parts for sentence in _SENTENCE_END.split(part)]


def _as_prose(text: str) -> str:
    """Each run of points becomes a paragraph."""
    lines: list[str] = []
    in_a_run = False
    for line in text.splitlines():
        if bullet := BULLET.match(line):
            point = line[bullet.end() :].rstrip()
            is_open = (point[-1].isalnum() or point[-1] == ")") and "/" not in point.split()[-1]
            line = f"{point}." if is_open else point
            if in_a_run:
                line = f"{lines.pop()} {line}"
        lines.append(line)
        in_a_run = bool(bullet) or line.endswith(":")
    return "\n".join(lines)


def _in_own_words(text: str, change: Callable[[str], str]) -> str:
    parts = _VERBATIM.split(text)
    return "".join(part if index % 2 else change(part) for index, part in enumerate(parts))


_RESTYLES: dict[Trait, Callable[[str, Preference], str]] = {
    "emoji": _emoji,
    "greeting": _greeting,
    "sign_off": _sign_off,
    "term": _term,
    "layout": _layout,
}
