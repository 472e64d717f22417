"""Makes what a model wrote fit to keep and to show: bounded, printable, and with no links."""

import re

MAX_REPORT_CHARACTERS = 60_000
MAX_REPLY_CHARACTERS = 4_000

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LINKED_TEXT = re.compile(r"!?\[([^\[\]\n]{0,300})\]\([^()\n]{0,2000}\)")
_TAG = re.compile(r"</?[a-z][^<>]{0,2000}>", re.IGNORECASE)
_ADDRESS = re.compile(r"(?:[a-z][a-z0-9+]{0,20})?://\S*|(?:www\.|mailto:)\S+", re.IGNORECASE)


def plain(text: str, most: int) -> str:
    printable = _UNPRINTABLE.sub("", text[: 2 * most])
    # What is left of markup that was nested, or too long, is broken apart.
    unmarked = _TAG.sub("", _LINKED_TEXT.sub(r"\1", printable))
    unlinked = _ADDRESS.sub("(link removed)", unmarked).replace("](", "] (").strip()
    return unlinked if len(unlinked) <= most else f"{unlinked[: most - 1].rstrip()}…"


def line(text: str, most: int) -> str:
    return " ".join(plain(text, most).split())
