"""Reading cards, answering them, and proposing them."""

from datetime import timedelta
from typing import Annotated, Any
from uuid import UUID, uuid4

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Response

from crosspoll_client.fields import Name
from crosspoll_client.models import (
    Card,
    Explanation,
    Feedback,
    Mute,
    Proposal,
    Proposed,
    Reply,
    Sighting,
    Verdict,
)
from crosspoll_common import clock
from crosspoll_common.errors import Problem
from crosspoll_events.cards import (
    CardAnswered,
    CardQuestioned,
    CardSeen,
    CardWanted,
    DeliveryRequested,
)
from crosspoll_events.channels import TestCardRequested
from crosspoll_events.envelope import Event, Origin
from crosspoll_events.predictions import (
    Prediction,
    PredictionProposed,
    PredictionsMade,
    proposal_id,
)
from crosspoll_events.verdicts import TopicUnmuted
from crosspoll_gateway.access import Caller, OnDevice, Proposing, Signed, limit_rate
from crosspoll_gateway.inbox import rebuilt, submit, taken_in
from crosspoll_gateway.presenting import present
from crosspoll_gateway.short_ids import start_in, the_one

routes = APIRouter(tags=["cards"])

PROPOSAL_LASTS = timedelta(hours=1)
PROPOSAL_LASTS_AT_MOST = timedelta(days=7)
TEST_CARDS_AN_HOUR = 20
_ANSWERED = ("accepted", "rejected", "modified", "auto_executed")

Row = dict[str, Any]


async def _cards(caller: Caller, condition: str, *values: object) -> list[Row]:
    query = f"SELECT * FROM router.cards_v1 WHERE user_id = $1 AND {condition}"
    async with rebuilt(caller.resources, "router", caller.user, DeliveryRequested) as views:
        return [dict(row) for row in await views.fetch(query, caller.user, *values)]


async def _row(caller: OnDevice, card_id: Annotated[str, Path(max_length=100)]) -> Row:
    """The caller's own card, by its id or the start of it. Anyone else's does not exist."""
    start = start_in(card_id)
    rows = await _cards(caller, "starts_with(id, $2) LIMIT 2", start) if start else []
    row = the_one(rows, "cards", "There is no such card. `crosspoll cards` lists them.")
    return await _row(caller, row["merged_into"]) if row["merged_into"] else row


OwnCard = Annotated[Row, Depends(_row)]


@routes.get("/cards")
async def list_cards(
    caller: Signed,
    held_back: Annotated[bool, Query(alias="heldBack")] = False,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 1_000,
    before: UUID | None = None,
) -> list[Card]:
    """Those that were delivered, or with `heldBack` those that were not. Newest first.

    For the next page, give the last card's id as `before`.
    """
    rows = await _cards(
        caller,
        """
        CASE WHEN $2 THEN delivered_at IS NULL AND reason IS NOT NULL
             ELSE delivered_at IS NOT NULL END
        AND ($3::text IS NULL OR (made_at, id) <
             (SELECT made_at, id FROM router.cards_v1 WHERE user_id = $1 AND id = $3))
        ORDER BY made_at DESC, id DESC
        LIMIT $4
        """,
        *(held_back, before and str(before), limit),
    )
    return [present(row) for row in rows]


@routes.get("/cards/{card_id}")
async def get_card(_: Signed, row: OwnCard) -> Card:
    return present(row)


@routes.get("/cards/{card_id}/why")
async def explain_card(caller: Signed, row: OwnCard) -> Explanation:
    postgres, whose = caller.resources.postgres, (caller.user, row["id"])
    prediction = Prediction.model_validate(row["prediction"])
    frame = await postgres.fetchval(
        "SELECT frame FROM collector.frames_v1 WHERE user_id = $1 AND id = $2",
        *(caller.user, prediction.context_frame_id),
    )
    verdicts = await postgres.fetch(
        """
        SELECT * FROM safety.verdicts_v1
        WHERE user_id = $1 AND $2 = ANY(prediction_ids) ORDER BY time
        """,
        *whose,
    )
    feedback = await postgres.fetch(
        "SELECT *, time AS timestamp FROM feedback.feedback_v1 WHERE user_id = $1 AND card_id = $2",
        *whose,
    )
    return Explanation(
        card=present(row),
        correlation_id=row["correlation_id"],
        frame=frame,
        certain=prediction.certain,
        terms=prediction.terms,
        score=prediction.score,
        verdicts=tuple(Verdict.model_validate(dict(verdict)) for verdict in verdicts),
        feedback=tuple(Feedback.model_validate(dict(each)) for each in feedback),
    )


@routes.post("/cards/{card_id}/seen", status_code=204)
async def mark_seen(caller: OnDevice, row: OwnCard, sighting: Sighting | None = None) -> None:
    if row["stage"] not in ("open", "snoozed"):
        return
    seen_at = row["seen_at"]
    if not seen_at or seen_at < (row["delivered_at"] or seen_at):  # It may have come back since.
        await _submit_about(caller, row, CardSeen(card_id=row["id"]))
    if sighting and sighting.asked_why:
        await _submit_about(caller, row, CardQuestioned(card_id=row["id"]))


@routes.post("/cards/{card_id}/answer")
async def answer_card(caller: OnDevice, row: OwnCard, reply: Reply, response: Response) -> Card:
    """The first accept, dismiss or edit stands. 202 means logged, but not yet in the card."""
    if row["stage"] in ("held", "suppressed", "withdrawn"):
        raise HTTPException(409, f"That card is not open to answers: {row['explanation']}.")
    if reply.text and reply.answer == "accept" and not present(row).takes_note:
        raise HTTPException(422, "A text goes with edit, since that card does not ask for a note.")
    if row["stage"] in _ANSWERED or (row["stage"], reply.answer) == ("snoozed", "later"):
        return present(row)
    answered = CardAnswered(
        card_id=row["id"],
        answer=reply.answer,
        reason=reply.reason,
        text=reply.text,
        snooze_min=reply.minutes,
    )
    sequence = await _submit_about(caller, row, answered)
    if not await taken_in(caller.resources, "router", caller.user, sequence):
        response.status_code = 202
    return present(await _row(caller, row["id"]))


@routes.post("/cards/{card_id}/wanted")
async def want_card(caller: Signed, row: OwnCard) -> Card:
    """Of a card that was held back: "I'd have wanted this". It is feedback, and sends nothing."""
    if row["delivered_at"]:
        raise HTTPException(409, "That card was sent. Answer it instead.")
    if not row["wanted_at"]:
        wanted = CardWanted(prediction=Prediction.model_validate(row["prediction"]))
        sequence = await _submit_about(caller, row, wanted)
        await taken_in(caller.resources, "router", caller.user, sequence)
    return present(await _row(caller, row["id"]))


@routes.post("/test-cards", status_code=202)
async def send_test_card(caller: Signed, channel: Name | None = None) -> Proposed:
    """It comes at once, at any hour, to `channel` or by the usual route."""
    await limit_rate(caller.resources, f"test-cards:{caller.user}", TEST_CARDS_AN_HOUR, 3_600)
    test = TestCardRequested(card_id=str(uuid4()), channel=channel or "")
    await submit(caller.resources, caller.user, test)
    return Proposed(id=test.card_id)


@routes.post("/predictions", status_code=202)
async def propose(caller: Proposing, proposal: Proposal) -> Proposed:
    """Ask for a card. It is scored, and goes through the same rails as any suggestion."""
    proposer = caller.holder if caller.scope == "plugin" else ""
    now, prediction_id = clock.now(), proposal_id(caller.user, proposal.key, proposer)
    async with rebuilt(caller.resources, "predictor", caller.user, PredictionsMade) as views:
        known = await views.fetchval(
            "SELECT true FROM predictor.predictions_v1 WHERE user_id = $1 AND id = $2",
            *(caller.user, prediction_id),
        )
    if not known:
        expires_at = min(proposal.expires_at or now + PROPOSAL_LASTS, now + PROPOSAL_LASTS_AT_MOST)
        if expires_at <= now:
            raise Problem("expiresAt is in the past. Give a time at which it will still be useful.")
        fields = dict(proposal) | {"expires_at": expires_at, "topic": proposal.topic or ""}
        proposed = PredictionProposed.model_validate(fields | {"proposer": proposer})
        await submit(caller.resources, caller.user, proposed)
    return Proposed(id=prediction_id)


@routes.get("/mutes")
async def list_mutes(caller: Signed) -> list[Mute]:
    rows = await caller.resources.postgres.fetch(
        "SELECT * FROM safety.mutes_v1 WHERE user_id = $1 ORDER BY since DESC", caller.user
    )
    return [Mute.model_validate(dict(row)) for row in rows]


@routes.delete("/mutes", status_code=204)
async def unmute(caller: Signed, topic_key: Annotated[str, Query(alias="topicKey")]) -> None:
    if topic_key not in {mute.topic_key for mute in await list_mutes(caller)}:
        raise HTTPException(404, "That topic is not muted. `crosspoll mutes` lists those that are.")
    sequence = await submit(caller.resources, caller.user, TopicUnmuted(topic_key=topic_key))
    await taken_in(caller.resources, "safety", caller.user, sequence)


async def _submit_about(caller: Caller, row: Row, data: Event) -> int:
    """In the card's own chain, so that one correlation id finds its whole life."""
    chain = Origin(id=row["event_id"], correlation_id=row["correlation_id"])
    return await submit(caller.resources, caller.user, data, chain)
