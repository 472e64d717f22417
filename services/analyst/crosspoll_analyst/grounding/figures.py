"""Numbers, dates and times, read by value: `20M` is `20 million`, and is not `20%`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"]
_SPELLED = (
    {word: value for value, word in enumerate(_ONES)}
    | {word: value * 10 for value, word in enumerate(_TENS, 2)}
    | {word: value for value, word in enumerate([*_ORDINALS, "tenth"], 1)}
)
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "lakh": 10**5, "million": 10**6}
_SCALES |= {"crore": 10**7, "billion": 10**9, "trillion": 10**12}
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9, "tn": 10**12}
_UNITS = {
    "%": r"%|per ?cent|pct",
    "points": r"percentage points?",
    "$": r"dollars?|usd",
    "€": r"euros?|eur|€",
    "£": r"gbp",
    "ms": r"ms|milliseconds?",
    "s": r"s|secs?|seconds?",
    "min": r"mins?|minutes?",
    "h": r"h|hrs?|hours?",
    "km": r"km|kilomet(?:er|re)s?",
    "m": r"met(?:er|re)s?",
    "mile": r"mi|miles?",
    "foot": r"ft|foot|feet",
    "kg": r"kg|kilos?|kilograms?",
    "g": r"g|grams?",
    "mg": r"mg|milligrams?",
    "°C": r"° ?c|degrees? c(?:elsius)?",
    "°F": r"° ?f|degrees? f(?:ahrenheit)?",
} | {unit: f"{unit}s?" for unit in ("day", "week", "month", "year", "cm", "mm", "mb", "gb", "tb")}
_NEVER_IMPLIED = ("%", "time", "month of year", "weekday")

_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
_WEEKDAYS = ["mo", "tu", "we", "th", "fr", "sa", "su"]
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?-i:May)|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_WEEKDAY = (
    r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|mon|tues?|wed|thu(?:rs?)?|fri|(?-i:Sat))\b"
)
CALENDAR_WORD = re.compile(f"{_MONTH}|{_WEEKDAY}", re.IGNORECASE)

_SCALE = "|".join(_SCALES)
_NUMBER_WORD = "|".join([*_ONES, *_TENS])
_FIGURE = re.compile(
    rf"""\b(?P<iso>\d{{4}}-(?:0[1-9]|1[0-2])-\d\d)(?!\d)
    |\b(?P<hour>\d\d?)(?=:\d\d|\ ?[ap]\.?m\b)(?::(?P<minute>\d\d))?(?:\ ?(?P<half>[ap])\.?m\b)?
    |\b(?P<date>\d\d?(?:st|nd|rd|th)?\ (?:of\ )?{_MONTH}
        |{_MONTH}(?:\.?\ \d\d?(?:st|nd|rd|th)?\b(?![:%]|[.,]\d))?)
    |\b(?P<weekday>{_WEEKDAY})
    |(?P<minus>(?<![^\s(])[-\u2212])?(?P<currency>[$€£¥₹])?
     (?:(?P<digits>(?:\d{{1,3}}(?:,\d{{3}}){{1,8}}(?!\d)|\d{{1,24}})(?:\.\d{{1,24}})?[½¼¾]?)
        (?:\ ?(?P<short>{"|".join(_SHORT_SCALES)})\b|(?P<scales>(?:[ -](?:{_SCALE})\b){{1,2}}))?
      |\b(?P<spelled>(?:{"|".join(_SPELLED)}|{_SCALE})\b
        (?:(?:(?<=[ynd])[ -]|(?<=red)\ and\ )(?:{_NUMBER_WORD})\b|[ -](?:{_SCALE})\b){{0,8}}))
     (?:[ -]?(?P<unit>{"|".join(_UNITS.values()).replace(" ", "[ ]")})(?!\w))?""",
    re.IGNORECASE | re.VERBOSE,
)
_CODE = re.compile(r"\b(?!USD|EUR|GBP)[A-Z]{1,8}\d{1,2}\b(?![.:]\d)")
"""`CO2` and `Q3` are names."""
_OFTEN_NOT_FIGURES = ("one", "first", "second")
_RANGE = re.compile(r" ?(?:[-\u2013]|to|and) ?")
_FRACTIONS = str.maketrans({"½": ".5", "¼": ".25", "¾": ".75", ",": None})

Reading = tuple[Decimal, str]
"""A value and its unit, which is empty if it has none that we know."""


@dataclass(frozen=True)
class Figure:
    text: str
    readings: tuple[Reading, ...]
    """More than one if it is ambiguous: `5m` is metres or millions."""

    def is_among(self, others: list["Figure"]) -> bool:
        return any(
            value == other_value and _same_unit(unit, other_unit)
            for value, unit in self.readings
            for other in others
            for other_value, other_unit in other.readings
        )


def figures(text: str) -> list[Figure]:
    found: list[Figure] = []
    previous: re.Match[str] | None = None
    for match in _FIGURE.finditer(" ".join(text.split())):
        if previous and _RANGE.fullmatch(match.string, previous.end(), match.start()):
            found[-1] = _opening_range(found[-1], match)
        found += (Figure(match[0], readings) for readings in _read(match))
        is_bare = match["digits"] and not (match["unit"] or match["short"] or match["scales"])
        previous = match if is_bare else None
    return found


def missing_figures(claim: str, source: str) -> list[str]:
    """Those of the claim that the source does not give."""
    given = figures(_CODE.sub("", source))
    stated = (f for f in figures(_CODE.sub("", claim)) if f.text.lower() not in _OFTEN_NOT_FIGURES)
    return list(dict.fromkeys(figure.text for figure in stated if not figure.is_among(given)))


def _same_unit(one: str, other: str) -> bool:
    return one == other or (not (one and other) and (one or other) not in _NEVER_IMPLIED)


def _opening_range(opening: Figure, closing: re.Match[str]) -> Figure:
    """In `5 to 10%`, the 5 is a percentage too."""
    value, unit = opening.readings[0]
    shared = (value * _scale(closing), _unit(closing) or unit)
    return Figure(opening.text, (*opening.readings, shared))


def _read(match: re.Match[str]) -> Iterator[tuple[Reading, ...]]:
    if match["iso"]:
        year, month, day = map(int, match["iso"].split("-"))
        yield ((Decimal(year), ""),)
        yield from _date(month, day)
    elif date := match["date"]:
        month = next(n for n, name in enumerate(_MONTHS, 1) if name.lower() in date.casefold())
        yield from _date(month, int("".join(filter(str.isdigit, date)) or 0))
    elif weekday := match["weekday"]:
        yield ((Decimal(_WEEKDAYS.index(weekday[:2].casefold())), "weekday"),)
    elif match["hour"]:
        hour, half = int(match["hour"]), (match["half"] or "").lower()
        hours = [hour % 12 + 12 * (half == "p")] if half else [hour, hour + 12]
        yield tuple((Decimal(h * 60 + int(match["minute"] or 0)), "time") for h in hours)
    else:
        digits = match["digits"]
        value = _digits(digits) if digits else Decimal(_spelled(match["spelled"]))
        value = -value if match["minus"] else value
        may_be_metres = match["short"] == "m" and not match["currency"]
        yield ((value * _scale(match), _unit(match)), *([(value, "m")] if may_be_metres else []))


def _date(month: int, day: int) -> Iterator[tuple[Reading, ...]]:
    yield ((Decimal(month), "month of year"),)
    if day:
        yield ((Decimal(day), f"of {_MONTHS[month - 1]}"),)


def _digits(digits: str) -> Decimal:
    return Decimal((digits.rstrip("½¼¾") if "." in digits else digits).translate(_FRACTIONS))


def _spelled(spelled: str) -> int:
    total = part = 0
    for word in re.split("[ -]", spelled.casefold()):
        if word in ("dozen", "hundred"):
            part = (part or 1) * _SCALES[word]
        elif word in _SCALES:
            total, part = total + (part or 1) * _SCALES[word], 0
        else:
            part += _SPELLED.get(word, 0)
    return total + part


def _scale(match: re.Match[str]) -> int:
    if match["scales"]:
        return _spelled(match["scales"])
    return _SHORT_SCALES.get((match["short"] or "").casefold(), 1)


def _unit(match: re.Match[str]) -> str:
    written = match["unit"] or ""
    known = (unit for unit, forms in _UNITS.items() if re.fullmatch(forms, written, re.IGNORECASE))
    return match["currency"] or next(known, "")
