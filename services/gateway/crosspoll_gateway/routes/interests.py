"""Adding, listing and removing what is followed."""

import asyncio
import re
from contextlib import suppress
from functools import partial

from fastapi import APIRouter, HTTPException

from crosspoll_client.fields import plain
from crosspoll_client.insights import Insight
from crosspoll_client.interests import TRY_PATIENCE_SECONDS, Interest, NewInterest
from crosspoll_common import clock
from crosspoll_common.addresses import page_address
from crosspoll_common.errors import Problem
from crosspoll_events.envelope import Envelope
from crosspoll_events.ingestion import (
    InterestAdded,
    InterestOffered,
    InterestRefused,
    InterestRemoved,
)
from crosspoll_events.interests import followed, gist, searches_allowed
from crosspoll_gateway.access import Caller, Signed
from crosspoll_gateway.accounts import settings_of
from crosspoll_gateway.inbox import submit, taken_in
from crosspoll_gateway.results import first_result

routes = APIRouter(tags=["learning"])

MOST_CHOSEN = 50
LONGEST_TOPIC = 200
SCHEDULER = "learning_scheduler"

_ADDRESS = re.compile(r"\S*://|(?:www\.\S+|[\w-]+(?:\.[\w-]+)+(?::\d+)?/\S*)$", re.IGNORECASE)
_NO_SEARCH = (
    "It is not searched for until you name a service: "
    "`crosspoll settings set research.outside=tavily`."
)
_BECAUSE = {"chosen": "you chose it", "watchlist": "you watch it", "cases": "you asked about it"}


@routes.get("/learning/interests")
async def list_interests(caller: Signed) -> list[Interest]:
    """The chosen ones, then those from the watchlist, then those from cases."""
    resources, user = caller.resources, caller.user
    settings = (await settings_of(resources, user)).settings
    rows, turns = [
        await resources.postgres.fetch(f"SELECT * FROM {SCHEDULER}.{view} WHERE user_id = $1", user)
        for view in ("interests_v1", "interest_turns_v1")
    ]
    last = {turn["id"]: {"checked_at": turn["time"], "problem": turn["problem"]} for turn in turns}
    idle = {} if searches_allowed(settings) else {"problem": _NO_SEARCH}
    topic_id = partial(resources.secrets.name, user, "topic")
    return [
        Interest.model_validate(
            dict(each) | last.get(each.id, {}) | (idle if each.kind == "topic" else {})
        )
        for each in followed(map(dict, rows), settings.learning, clock.now(), topic_id)
    ]


@routes.post("/learning/interests", status_code=201)
async def add_interest(caller: Signed, new: NewInterest) -> Interest:
    """An address is tried now. If it cannot be read, nothing changes."""
    resources, user = caller.resources, caller.user
    chosen = {each.id: each for each in await list_interests(caller) if each.origin == "chosen"}
    text = " ".join(plain(new.text).split())
    is_address = new.kind != "topic" if new.kind else _ADDRESS.match(text.lstrip("<\"'"))
    wanted = _offer(caller, text, new, chosen) if is_address else _topic(caller, text, new)
    if len({*chosen, wanted.interest_id}) > MOST_CHOSEN:
        raise Problem(f"You have {MOST_CHOSEN} interests, which is the limit. Remove one first.")
    sequence = await submit(resources, user, wanted)
    with suppress(TimeoutError):
        async with asyncio.timeout(TRY_PATIENCE_SECONDS):
            if is_address and await taken_in(resources, SCHEDULER, user, sequence):
                sequence = await _tried(caller, wanted.interest_id, sequence)
            if await taken_in(resources, SCHEDULER, user, sequence):
                return await _interest(caller, wanted.interest_id)
    raise HTTPException(504, "It is noted, but the scheduler has not read it yet. Is that running?")


@routes.delete("/learning/interests/{interest_id}", status_code=204)
async def remove_interest(caller: Signed, interest_id: str) -> None:
    """For good, unless it is added again. What was gathered on it stays."""
    removed = InterestRemoved(interest_id=(await _interest(caller, interest_id)).id)
    sequence = await submit(caller.resources, caller.user, removed)
    await taken_in(caller.resources, SCHEDULER, caller.user, sequence)


async def insights(caller: Caller) -> list[Insight]:
    return [
        Insight(
            kind="topic",
            text=f"The {each.kind} “{each.title or each.label}” is followed, because "
            f"{_BECAUSE[each.origin]}.",
            undo=f"crosspoll learning interests remove {each.id}",
        )
        for each in await list_interests(caller)
        if each.checked_at
    ]


async def _interest(caller: Caller, interest_id: str) -> Interest:
    for interest in await list_interests(caller):
        if interest.id == interest_id:
            return interest
    message = "There is no such interest. `crosspoll learning interests list` shows them."
    raise HTTPException(404, message)


def _topic(caller: Caller, text: str, new: NewInterest) -> InterestAdded:
    if not (words := gist(text)) or len(text) > LONGEST_TOPIC:
        raise Problem(f"Give a topic in words, of up to {LONGEST_TOPIC} characters, or a URL.")
    if new.local_only:
        raise Problem("A topic goes to outside searches. Only a feed or a page can be local-only.")
    topic_id = caller.resources.secrets.name(caller.user, "topic", words)
    return InterestAdded(interest_id=topic_id, kind="topic", label=text)


def _offer(
    caller: Caller, text: str, new: NewInterest, chosen: dict[str, Interest]
) -> InterestOffered:
    secrets, url = caller.resources.secrets, _url_in(text)
    interest_id = secrets.name(caller.user, "interest", url)
    before = chosen.get(interest_id)
    was_local = bool(before and before.local_only)
    return InterestOffered(
        interest_id=interest_id,
        sealed_location=secrets.seal(url, caller.user),
        # A feed that shows a sign-in page one day must not have its address cited as a page's.
        kind=new.kind or (before.kind if before else None),
        trusted=caller.operator,
        local_only=was_local if new.local_only is None else new.local_only,
    )


def _url_in(text: str) -> str:
    url = re.sub(r"^feed:(?://)?", "", text.strip("<>\"'"))
    if address := page_address(url if "://" in url else f"https://{url}"):
        return address
    raise Problem("That is not a feed's or a page's address. Give a URL that starts https://.")


async def _tried(caller: Caller, interest_id: str, offered_at: int) -> int:
    """Where in the log it was added."""

    def pick(event: Envelope) -> InterestAdded | None:
        match event.data:
            case InterestAdded() as added if added.interest_id == interest_id:
                return added
            case InterestRefused() as refused if refused.interest_id == interest_id:
                raise Problem(refused.problem)
        return None

    return (await first_result(caller, (InterestAdded, InterestRefused), offered_at, pick))[0]
