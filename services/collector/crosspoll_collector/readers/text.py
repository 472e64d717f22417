"""Text from a stranger, made safe to store and show."""

import hashlib
import re
import unicodedata

TITLE_LENGTH = 200
NAME_LENGTH = 80

# Joiners (U+200C and U+200D) stay: emoji and Persian need them.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069"
    r"\ud800-\udfff\ufeff\ufffe\uffff\U000e0000-\U000e001f]"
)


def one_line(text: str, limit: int = TITLE_LENGTH) -> str:
    line = " ".join(_INVISIBLE.sub("", text[: limit * 50]).split())
    line = unicodedata.normalize("NFC", line[: limit * 4])
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def quoted(text: str) -> str:
    """A piece of the input, for use in a message."""
    return f'"{one_line(text, NAME_LENGTH)}"'


def short_hash(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:16]
