"""The prose of a message, without its code, links, quotations and markup."""

import re
from functools import lru_cache

MOST_CHARACTERS = 2_000
REMEMBERED = 4_096
"""Frame after frame is built from the same messages, so what is found in each is kept."""

_CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)|^[ \t]*>[^\n]*", re.DOTALL | re.MULTILINE)
_INLINE_CODE = re.compile(r"`([^`\n]*)`")
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()\s]*\)")
_ADDRESS = re.compile(
    r"(?<![\w.+-])(?:(?:\w+://|www\.|[\w.-]+\.\w+/)\S*[\w/=?]|[\w.+-]+@[\w.-]*\w)"
)
_MARKUP = re.compile(r"\*+|__|~~|^[ \t]*(?:[-•#]+|\d+[.)])[ \t]", re.MULTILINE)
_BREAK = re.compile(
    r"\n|(?<=[.!?…\N{ARABIC QUESTION MARK}])"
    r"(?<!\b[DM]r\.)(?<!\b[A-Z]\.)(?<!\bMs\.)(?<!\bMrs\.)(?<!\bvs\.)(?<!\b[a-z]\.[a-z]\.)\s"
    r"|(?<=[。\N{FULLWIDTH QUESTION MARK}\N{FULLWIDTH EXCLAMATION MARK}])"
)


@lru_cache(REMEMBERED)
def sentences(text: str) -> tuple[str, ...]:
    prose = text[:MOST_CHARACTERS].replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    prose = _CODE_BLOCK.sub("\n", prose)
    prose = _INLINE_CODE.sub(lambda code: "(code)" if "?" in code[1] else code[0], prose)
    if "/" in prose or "@" in prose or "www." in prose:
        prose = _ADDRESS.sub("(link)", _LINK.sub(r"\1", prose))
    parts = _BREAK.split(_MARKUP.sub("", prose))
    return tuple(" ".join(words) for part in parts if (words := part.split()))
