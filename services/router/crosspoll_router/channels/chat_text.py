"""Keeps a card's words as words, in services that read markup. A stranger can title a meeting."""

import re

_ZERO_WIDTH_SPACE = "\u200b"
_MENTION = re.compile(r"(?<!\w)@(?=\S)|@(?=everyone|here)|<(?=[!#])")
_LINK_OR_MARKUP = re.compile(
    r"""
      (?P<link> https?://[^\s<>\[\]`\\"]* [^\s<>\[\]`\\".,;:!?)] )
    | [\\*_~`|<>\[\]]
    | (?<!\S) (?: \# | [-+](?=[ \#]) )  # A heading or a list, if it comes to start a line.
    """,
    re.VERBOSE,
)


def without_mentions(text: str) -> str:
    return _MENTION.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", text)


def escaped(text: str) -> str:
    """For markdown. A link stays whole, and shows its true address."""

    def literal(found: re.Match[str]) -> str:
        link = found["link"]
        return f"<{link.replace('/@', '/%40')}>" if link else f"\\{found[0]}"

    return without_mentions(_LINK_OR_MARKUP.sub(literal, text))


def defused(text: str, word: str) -> str:
    """It reads the same, but a program that looks for `word` no longer finds it."""
    pattern = rf"{re.escape(word[0])}(?={re.escape(word[1:])})"
    return re.sub(pattern, rf"\g<0>{_ZERO_WIDTH_SPACE}", text, flags=re.IGNORECASE)
