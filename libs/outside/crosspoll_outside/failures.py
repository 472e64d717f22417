"""What went wrong, in our own words: a service's may echo the key or the query."""

from typing import Any

import httpx

from crosspoll_common.errors import Problem
from crosspoll_events.settings import OutsideService
from crosspoll_outside.settings import KEYS, NAMES


class OverAllowance(Problem):
    """By our count or by the service's own."""


def json_of(service: OutsideService, response: httpx.Response) -> dict[str, Any]:
    """The object in a successful reply. Anything else is a `Problem`."""
    if not response.is_success:
        raise refusal(service, response.status_code)
    try:
        body = response.json()
    except (ValueError, RecursionError):
        raise unreadable(service) from None
    if not isinstance(body, dict):
        raise unreadable(service)
    return body


def refusal(service: OutsideService, status: int) -> Problem:
    name = NAMES[service]
    if status in (401, 403) and service in KEYS:
        return Problem(f"{name} refused access. Ask the operator to check {KEYS[service]}.")
    if status in (402, 426, 432, 433):
        return OverAllowance(f"{name}'s plan does not cover this. Ask the operator to raise it.")
    if status == 429:
        return OverAllowance(f"{name} says that it has had too many requests. Try again later.")
    if status >= 500:
        return Problem(f"{name} is out of order ({status}). Try again later.")
    if status in (400, 414, 422):
        return Problem(f"{name} could not use the request ({status}). Try other words.")
    return Problem(f"{name} answered {status}. {_check_address(service)}")


def unreadable(service: OutsideService) -> Problem:
    return Problem(
        f"{NAMES[service]} sent an answer that cannot be read. {_check_address(service)}"
    )


def _check_address(service: OutsideService) -> str:
    return f"Ask the operator to check CROSSPOLL_{service.upper()}_URL."
