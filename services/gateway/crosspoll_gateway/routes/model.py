"""The person's models: whether they work, and what they have cost."""

from functools import partial

from fastapi import APIRouter

from crosspoll_client.learned import Inference, ModelStatus
from crosspoll_common import clock
from crosspoll_common.lookups import look_up
from crosspoll_events.spending import MONTH, PREDICTIONS
from crosspoll_events.subjects import SYSTEM_USER
from crosspoll_events.training import twin_model
from crosspoll_events.twin import CHECK_SUBJECT, ModelsChecked, ModelsHealth, ModelsToCheck
from crosspoll_gateway.access import Caller, Signed
from crosspoll_gateway.accounts import settings_of
from crosspoll_gateway.inbox import submit, taken_in
from crosspoll_gateway.spending import spend_of

routes = APIRouter(tags=["model"])

CHECK_PATIENCE_SECONDS = 45


@routes.get("/model")
async def model_status(caller: Signed) -> ModelStatus:
    """What is reserved for a call under way counts as spent."""
    postgres, user, now = caller.resources.postgres, caller.user, clock.now()
    settings = (await settings_of(caller.resources, user)).settings
    spend = partial(spend_of, caller.resources, now=now)
    last = await postgres.fetchrow(
        """
        SELECT *, count(*) FILTER (WHERE time > $2::timestamptz - interval '1 day') OVER () AS calls
        FROM predictor.inferences_v1 WHERE user_id = $1 ORDER BY time DESC LIMIT 1
        """,
        *(user, now),
    )
    cap = caller.resources.config.monthly_spend_cap_usd
    return ModelStatus(
        chain=await _chain_of(caller),
        today=await spend(user, PREDICTIONS, settings.safety.daily_budget_micro_usd / 1e6),
        month=await spend(user, MONTH, settings.safety.monthly_budget_micro_usd / 1e6),
        deployment=await spend(SYSTEM_USER, MONTH, cap) if caller.operator else None,
        stopped_until=await postgres.fetchval(
            """
            SELECT stopped_until FROM predictor.twins_v1 WHERE user_id = $1 AND stopped_until > $2
            """,
            *(user, now),
        ),
        calls_in_a_day=last["calls"] if last else 0,
        last_call=Inference.model_validate(dict(last)) if last else None,
    )


@routes.post("/model/check")
async def check_models(caller: Signed) -> ModelsHealth:
    """Try each key and name, for cards and for questions, free of charge.

    If one for cards works, a twin that had stopped goes on.
    """
    resources = caller.resources
    for_cards = await _chain_of(caller)
    for_questions = (await settings_of(resources, caller.user)).settings.research_chain
    chain = (*for_cards, *(name for name in for_questions if name not in for_cards))
    if not chain:
        return ModelsHealth(models=())
    health = await look_up(
        resources.log.nats,
        CHECK_SUBJECT,
        ModelsToCheck(chain=chain, user=caller.user),
        ModelsHealth,
        seconds=CHECK_PATIENCE_SECONDS,
        of="predictor",
    )
    if any(model.problem is None for model in health.models[: len(for_cards)]):
        sequence = await submit(resources, caller.user, ModelsChecked())
        await taken_in(resources, "predictor", caller.user, sequence)
    return health


async def _chain_of(caller: Caller) -> tuple[str, ...]:
    served = await caller.resources.postgres.fetchval(
        "SELECT serving ->> 'served' FROM dpo_exporter.refinement_v1 WHERE user_id = $1",
        caller.user,
    )
    others = (await settings_of(caller.resources, caller.user)).settings.prediction.model
    return (twin_model(served), *others) if served else others
