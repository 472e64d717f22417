"""Words a delivery to fit its format."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable

from crosspoll_events.cards import Delivery, Target
from crosspoll_router.abridging import abridged, uncited

RUNS = "Runs: "
TITLE, WRIST_TITLE = 120, 50
WRIST, SPOKEN, CENTRE, BANNER = 100, 240, 400, 1_000
ON_A_SCREEN = "Answer it on a screen."

_LINK = re.compile(r"(?:\bJoin: )?\b(?:https?://|www\.)\S*[^\s.,;:!?)]", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_SAID_AS = {
    "&": " and ",
    "%": " percent",
    "°": " degrees ",
    "@": " at ",
    "+": " plus ",
    "→": " to ",
}
_SPOKEN_MARKS = ".,:;!?'\u2019-。、$€£¥"


def worded(delivery: Delivery, target: Target) -> Delivery:
    """A format that is not known here gets the whole card."""
    delivery = delivery.model_copy(update=dict(target))
    match target.format:
        case "haptic_notification":
            return _haptic(delivery)
        case "voice_brief":
            return spoken(delivery)
        case "notification_center":
            return fitted(delivery, CENTRE)
        case "banner_notification":
            return fitted(delivery, BANNER)
    return delivery


def fitted(delivery: Delivery, most: int, size: Callable[[str], int] = len) -> Delivery:
    """With a title of one line, and a body whose `size` is at most `most`.

    What accepting would run is shown whole, or else the card cannot be accepted from here.
    """
    delivery = delivery.model_copy(update={"title": _cut(one_line(delivery.title), TITLE)})
    if size(delivery.body) <= most:
        return delivery
    if delivery.case_id:
        body = abridged(delivery.body, lambda shorter: size(shorter) <= most)
        return delivery.model_copy(update={"body": body})
    text, runs = _parts(delivery)
    if size(runs) > most * 3 // 4:
        delivery, runs = _without_accept(delivery), ""
    room = most - size(runs)
    if size(text) > room and delivery.url:  # Half a link is no use, and `url` still has it.
        text = text.replace(f" Join: {delivery.url}", "")
    return delivery.model_copy(update={"body": _cut(text, room, size) + runs})


def spoken(delivery: Delivery) -> Delivery:
    """A sentence or two. Nobody could check a command by ear, so it is not offered."""
    if delivery.case_id:
        delivery = fitted(delivery, SPOKEN, lambda body: len(uncited(body)))
        title, body = _sayable(delivery.title), _sayable(uncited(delivery.body))
        return delivery.model_copy(update={"title": title, "body": body})
    text, runs = _parts(delivery)
    title = _cut(_sayable(delivery.title), TITLE).rstrip("…")
    lines = filter(None, map(_sayable, text.splitlines()))
    sentences = _SENTENCE_END.split(" ".join(map(_as_sentence, lines)))
    brief = _as_sentence(_cut(" ".join(sentences[:2]), SPOKEN).rstrip("…") or title)
    if runs:
        delivery, brief = _without_accept(delivery), f"{brief} {ON_A_SCREEN}"
    return delivery.model_copy(update={"title": title, "body": brief})


def own_title(delivery: Delivery) -> str:
    """Empty if it only repeats the text, as that of a card which was given none does."""
    title = _cut(one_line(delivery.title), TITLE)
    first_line = one_line(delivery.body.strip().partition("\n")[0])
    is_its_start = title.endswith("…") and first_line.startswith(title.removesuffix("…"))
    return "" if is_its_start or title == first_line else title


def is_subtle(delivery: Delivery) -> bool:
    """A moderate guess that can wait is shown without a sound."""
    return delivery.tier == "subtle_suggestion" and delivery.urgency != "immediate"


def one_line(text: str) -> str:
    return " ".join(text.split())


def _haptic(delivery: Delivery) -> Delivery:
    title = _cut(one_line(delivery.title), WRIST_TITLE)
    if delivery.case_id:
        return fitted(delivery.model_copy(update={"title": title}), WRIST)
    text, runs = _parts(delivery)
    sentences = _SENTENCE_END.split(one_line(_LINK.sub("", text)))
    while len(sentences) > 1 and len(" ".join(sentences) + runs) > WRIST:
        sentences.pop()
    glance = {"title": title, "body": " ".join(sentences) + runs}
    return fitted(delivery.model_copy(update=glance), WRIST)


def _parts(delivery: Delivery) -> tuple[str, str]:
    """The text, and the last line with its line break if that says what accepting would run."""
    text, newline, last = delivery.body.rpartition("\n")
    return (text, newline + last) if last.startswith(RUNS) else (delivery.body, "")


def _without_accept(delivery: Delivery) -> Delivery:
    answers = tuple(answer for answer in delivery.answers if answer != "accept")
    return delivery.model_copy(update={"answers": answers})


def _cut(text: str, most: int, size: Callable[[str], int] = len) -> str:
    """At the end of a word, unless that would lose more than half."""
    if size(text) <= most:
        return text
    fitting = bisect_right(range(1, len(text)), most, key=lambda end: size(f"{text[:end]}…"))
    last_space = text.rfind(" ", fitting // 2, fitting + 1)
    return text[: last_space if last_space > 0 else fitting].rstrip(" \n.,;:") + "…"


def _sayable(text: str) -> str:
    def said(character: str) -> str:
        is_speech = unicodedata.category(character)[0] in "LMN" or character in _SPOKEN_MARKS
        return character if is_speech else _SAID_AS.get(character, " ")

    text = re.sub(r"</?[a-zA-Z][^<>]*>|\ufe0f", " ", _LINK.sub("", text))
    return re.sub(r" (?=[.,:;!?])", "", one_line("".join(map(said, text)))).strip(" -")


def _as_sentence(text: str) -> str:
    return text if not text or text[-1] in ".!?。" else f"{text.rstrip(',:;')}."
