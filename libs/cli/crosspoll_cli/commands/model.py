"""model."""

from collections.abc import Iterator
from zoneinfo import ZoneInfo

import typer

from crosspoll_cli.connection import gateway
from crosspoll_cli.output import AsJson, print_json, say, when
from crosspoll_client.learned import ModelStatus, Spend
from crosspoll_common.errors import Problem
from crosspoll_events.spending import dollars
from crosspoll_events.twin import ModelHealth

app = typer.Typer()
group = typer.Typer()
app.add_typer(group, name="model")

NO_MODEL = "No model is set. `crosspoll settings set prediction.model=claude-haiku` sets one."


@group.callback(invoke_without_command=True)
def status(context: typer.Context, as_json: AsJson = False) -> None:
    """Show whether your model works, and what it has cost."""
    if context.invoked_subcommand:
        return None
    with gateway() as client:
        found, zone = client.model(), ZoneInfo(client.me().timezone)
    if as_json:
        return print_json(found)
    say("\n".join(_lines(found, zone)))


@group.command()
def check(as_json: AsJson = False) -> None:
    """Try each model's key and name, free of charge. A twin that had stopped then goes on."""
    with gateway() as client:
        models = client.check_models()
    if not models:
        raise Problem(NO_MODEL)
    if as_json:
        print_json(models)
    else:
        say("\n".join(map(health_line, models)))
    if all(model.problem for model in models):
        raise typer.Exit(1)


def health_line(health: ModelHealth) -> str:
    where = "hosted: it sees all but your local-only sources" if health.hosted else "local"
    return (
        f"{health.model}: {health.problem}"
        if health.problem
        else f"{health.model} works ({where})."
    )


def _lines(found: ModelStatus, zone: ZoneInfo) -> Iterator[str]:
    yield f"Models: {', then '.join(found.chain)}" if found.chain else NO_MODEL
    yield f"Spent: {_of(found.today)} today, {_of(found.month)} this month"
    if found.deployment:
        yield f"All users: {_of(found.deployment)} this month"
    if found.stopped_until:
        yield f"Stopped until {when(found.stopped_until, zone)}, or `crosspoll model check`."
    if last := found.last_call:
        yield f"Calls in 24 hours: {found.calls_in_a_day}. The last, {when(last.time, zone)}:"
        for attempt in last.attempts:
            cost = dollars(attempt.cost.micro_usd)
            yield f"  {attempt.model}: {attempt.outcome}, {cost}. {attempt.detail}".rstrip()
        if last.problem:
            yield f"  {last.problem}"
        if last.embedding_problem:
            yield f"  Rejections were matched by their words alone. {last.embedding_problem}"


def _of(spend: Spend) -> str:
    return " of ".join(dollars(round(usd * 1e6)) for usd in (spend.spent_usd, spend.budget_usd))
