"""Whether a page that has changed still says what its summary does, and nothing new.

The size of a change is no guide: a new time for the last ferry is as small as a counter of visits.
"""

import re
from collections.abc import Iterable

from crosspoll_common.documents import digest_of
from crosspoll_common.prose import is_heading, sentences

_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")


def wording_of(title: str, text: str) -> str:
    """Figures count only in the title and the headings, under which a summary is read."""
    said = (each if is_heading(each) else _FIGURE.sub("0", each) for each in sentences(text))
    return digest_of("\n".join((title, *said)).encode())


def still_says(text: str, summary: Iterable[str]) -> bool:
    quoted = {sentence for passage in summary for sentence in sentences(passage)}
    return bool(quoted) and quoted <= set(sentences(text))
