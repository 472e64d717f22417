"""What the bodies of requests are made of."""

import re
from typing import Annotated

from pydantic import AfterValidator, ConfigDict, Field

from crosspoll_events.model import Model
from crosspoll_events.subjects import NAME_PATTERN

# Control characters drive terminals, and the others reorder the text around them.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    return _UNSAFE.sub("", text).strip()


def _one_line(text: str) -> str:
    return " ".join(plain(text).split())


def _not_blank(text: str) -> str:
    if not text:
        raise ValueError("it is blank")
    return text


Name = Annotated[str, Field(pattern=NAME_PATTERN)]
Key = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f\x7f]+$")]
Line = Annotated[str, Field(max_length=200), AfterValidator(_one_line)]
Label = Annotated[Line, AfterValidator(_not_blank)]
Text = Annotated[str, Field(max_length=4_000), AfterValidator(plain), AfterValidator(_not_blank)]
Prose = Annotated[str, AfterValidator(plain)]
Link = Annotated[str, Field(max_length=2_000, pattern=r"^(https?://[^\s\p{C}]+)?$")]


class Request(Model):
    model_config = ConfigDict(extra="forbid", defer_build=False)
