"""The ways in which an attempt ends without a value."""

from crosspoll_events.spending import AttemptOutcome


class Failure(Exception):
    """The detail is always in our own words: a provider's may quote the key or the prompt."""

    def __init__(
        self,
        outcome: AttemptOutcome,
        detail: str,
        *,
        maybe_billed: bool = False,
        status: int | None = None,
    ) -> None:
        super().__init__(detail)
        self.outcome: AttemptOutcome = outcome
        self.detail = detail
        self.maybe_billed = maybe_billed
        self.status = status


_STATUSES: dict[int, tuple[AttemptOutcome, str]] = {
    401: ("bad_key", "The key was not accepted"),
    402: ("no_credit", "The account has no credit left"),
    403: ("rejected", "The provider does not allow this request with this key"),
    404: ("rejected", "The provider does not offer this model at this address"),
    408: ("timeout", "The provider gave up waiting"),
    429: ("rate_limited", "The provider asks for fewer requests"),
    503: ("unavailable", "The provider is overloaded or down"),
    529: ("unavailable", "The provider is overloaded"),
}
# OpenAI reports an empty account as a 429, and Anthropic as a 400.
_NO_CREDIT = ("insufficient_quota", "credit balance is too low")


def from_status(status: int, body: str = "") -> Failure:
    meaning = 402 if status in (400, 429) and any(sign in body for sign in _NO_CREDIT) else status
    if meaning in _STATUSES:
        outcome, detail = _STATUSES[meaning]
    elif status >= 500:
        outcome, detail = "unavailable", "The provider failed"
    else:
        outcome, detail = "rejected", "The provider would not take the request"
    # Any other server error may come from a gateway that gave up on a model still at work.
    maybe_billed = status >= 500 and status not in (501, 503, 529)
    return Failure(outcome, f"{detail} (HTTP {status}).", maybe_billed=maybe_billed, status=status)


def garbled() -> Failure:
    detail = "The server's reply was not in the provider's format."
    return Failure("unparsable", detail, maybe_billed=True)


def refusal() -> Failure:
    return Failure("refusal", "The model declined to answer.")


def truncated() -> Failure:
    return Failure("truncated", "The model ran out of tokens before it finished its answer.")
