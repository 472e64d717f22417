"""What a pack returned, checked before anything relies on it."""

import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any, TypeVar

from pydantic import ValidationError

from crosspoll_common.errors import Problem
from crosspoll_domain_pack.pack import Context
from crosspoll_events.evidence import Evidence
from crosspoll_events.model import Model
from crosspoll_events.packs import PackFindings, PackReview

M = TypeVar("M", bound=Model)

MOST_BYTES = 500_000
"""Half of what one NATS message holds."""


def as_findings(pack: str, returned: object, as_of: datetime | None) -> PackFindings:
    given = _mapping(returned)
    findings = _checked(PackFindings, given)
    others = (
        Evidence(kind="data", title=f"The {pack} pack", text=_in_words(key, value))
        for key, value in given.items()
        if key not in (*PackFindings.model_fields, *Context.__annotations__, "query") and value
    )
    evidence = tuple(
        each
        for each in (*findings.evidence, *others)
        if not as_of or (each.known_by and each.known_by <= as_of)
    )
    return _bounded(findings.model_copy(update={"evidence": evidence}))


def as_review(returned: object) -> PackReview:
    review = _checked(PackReview, _mapping(returned))
    if not all(0 <= credibility <= 1 for credibility in review.credibility.values()):
        raise Problem("It returned a credibility outside 0 to 1.")
    return _bounded(review)


def _mapping(returned: object) -> Mapping[str, Any]:
    if not isinstance(returned, Mapping):
        raise Problem(f"It returned a {type(returned).__name__}, not a dictionary.")
    return returned


def _checked(model: type[M], given: Mapping[str, Any]) -> M:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise Problem(f"It returned something that cannot be used, at {place}.") from None


def _bounded(result: M) -> M:
    if len(result.model_dump_json().encode()) > MOST_BYTES:
        raise Problem(f"It returned more than {MOST_BYTES // 1000} kB.")
    return result


def _in_words(key: str, value: object) -> str:
    words = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return f"{str(key).replace('_', ' ').capitalize()}: {words}"
