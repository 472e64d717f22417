"""Answers by single-use token, from the buttons and links in a push."""

from typing import Any
from urllib.parse import parse_qs

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from pydantic import ValidationError

from crosspoll_client.models import Reply
from crosspoll_common import clock
from crosspoll_common.answer_tokens import Button, Ticket
from crosspoll_common.resources import Resources
from crosspoll_events.cards import DeliveryRequested
from crosspoll_gateway import answer_page
from crosspoll_gateway.access import limit_rate
from crosspoll_gateway.inbox import rebuilt, taken_in
from crosspoll_gateway.presenting import present

routes = APIRouter(tags=["answers"])

REQUESTS_A_MINUTE = 30
_SPENT = "This card has been answered, was put off, or is over."
_REFUSALS: dict[int | str, dict[str, Any]] = {
    404: {"description": "It is not a token."},
    410: {"description": _SPENT},
}


@routes.head("/answers/{token}", include_in_schema=False)
@routes.get("/answers/{token}", response_class=HTMLResponse, responses=_REFUSALS)
async def show_buttons(request: Request, token: str) -> Response:
    """A page whose buttons POST. It changes nothing, since link previews fetch it too."""
    try:
        _, card = await _redeemable(request, token)
    except HTTPException as refusal:
        return answer_page.refused(refusal)
    return answer_page.asking(present(card))


@routes.post("/answers/{token}", status_code=204, responses=_REFUSALS)
async def answer_by_token(request: Request, token: str, answer: Button) -> Response:
    """The token is the only credential. A browser, which accepts HTML, is given a page."""
    wants_page = "text/html" in request.headers.get("Accept", "")
    try:
        noted = await _redeem(request, token, answer)
    except HTTPException as refusal:
        if wants_page:
            return answer_page.refused(refusal)
        raise
    if wants_page:
        return answer_page.answered(answer, noted=noted)
    # ntfy's web app presses from its own origin. No cookie counts here, so any may.
    return Response(status_code=204, headers={"Access-Control-Allow-Origin": "*"})


async def _redeem(request: Request, token: str, button: Button) -> bool:
    """Whether it kept a note."""
    resources: Resources = request.app.state.resources
    ticket, card = await _redeemable(request, token)
    note = await _note_in(request) if button == "accept" and present(card).takes_note else None
    answer = ticket.answer(button, card, "gateway", note)
    sequence = await resources.log.append(answer)
    if (first := await resources.log.at(sequence)) and first.event().time != answer.time:
        raise HTTPException(410, _SPENT)
    await taken_in(resources, "router", ticket.user, sequence)
    return note is not None


async def _note_in(request: Request) -> str | None:
    form = parse_qs((await request.body()).decode(errors="replace"))
    try:
        return Reply(answer="edit", text=form.get("note", [""])[0]).text
    except ValidationError:
        raise HTTPException(422, "Write the note first, in up to 4,000 characters.") from None


async def _redeemable(request: Request, token: str) -> tuple[Ticket, dict[str, Any]]:
    resources: Resources = request.app.state.resources
    # Counted apart, so that neither guesses nor an old token can use up a live card's allowance.
    if not (ticket := Ticket.of(token, resources.secrets)):
        address = request.client.host if request.client else ""
        await limit_rate(resources, f"bad-answers:{address}", REQUESTS_A_MINUTE)
        raise HTTPException(404, "This link is not whole, or is not from this server.")
    await limit_rate(resources, f"answers:{ticket.card_id}:{ticket.attempt}", REQUESTS_A_MINUTE)
    async with rebuilt(resources, "router", ticket.user, DeliveryRequested) as views:
        card = await views.fetchrow(
            """
            SELECT * FROM router.cards_v1
            WHERE user_id = $1 AND id = $2 AND stage = 'open'
              AND EXISTS (SELECT FROM gateway.users WHERE user_id = $1 AND disabled_at IS NULL)
            """,
            *(ticket.user, ticket.card_id),
        )
    if not (card and ticket.is_good_for(dict(card), clock.now())):
        raise HTTPException(410, _SPENT)
    return ticket, dict(card)
