"""why."""

from collections.abc import Iterator
from zoneinfo import ZoneInfo

import typer
from rich.text import Text
from rich.tree import Tree

from crosspoll_cli.commands.cards import CardId
from crosspoll_cli.connection import gateway
from crosspoll_cli.output import SHORT_ID, AsJson, console, print_json, when
from crosspoll_client import Card, Explanation
from crosspoll_events.frames import ContextFrame

app = typer.Typer()

Section = tuple[str, list[str]]


@app.command()
def why(card_id: CardId, as_json: AsJson = False) -> None:
    """Explain a card, or a silence: the observations, the frame, the score and each rail."""
    with gateway() as client:
        chain = client.why(card_id)
        if as_json:  # A program's look is no sign of the person's interest.
            return print_json(chain)
        client.seen(chain.card.id, asked_why=True)
        zone = ZoneInfo(client.me().timezone)
    tree = Tree(Text(chain.card.prediction, "bold"))
    for heading, lines in (*_causes(chain, zone), *_consequences(chain, zone)):
        branch = tree.add(Text(heading, "cyan"))
        for line in lines:
            branch.add(Text(line))
    console.print(tree)
    console.print(
        Text(f"crosspoll events export --correlation {chain.correlation_id}", "dim"), soft_wrap=True
    )


def _causes(chain: Explanation, zone: ZoneInfo) -> Iterator[Section]:
    card, frame = chain.card, chain.frame
    if frame:
        reads = [f"{seen.label}, as read {when(seen.read_at, zone)}" for seen in frame.observations]
        reads += (f"A quote, as read {when(move.noticed_at, zone)}" for move in frame.price_moves)
        yield "Observations", reads
        yield f"Frame of {when(frame.timestamp, zone)}", list(_situation(frame, zone))
    else:
        yield "Frame", ["It has expired." if card.context_frame_id else "There was none."]
    yield f"Rule {card.rule}", [card.reasoning, *_provenance(card)]
    if card.case_id:  # Its confidence is the case's.
        yield "Case", [f"crosspoll case show {card.case_id[:SHORT_ID]}"]
        return
    terms = [
        f"{name.replace('_', ' ')} {value:.2f}" for name, value in chain.terms if value is not None
    ]
    basis = "a fact is certain, whatever the terms" if chain.certain else "their weighted mean"
    if chain.score not in (None, card.confidence):
        basis = f"without your past answers it would be {chain.score:.2f}"
    lines = [f"Score terms: {', '.join(terms)}; {basis}."] if terms else []
    yield f"Confidence {card.confidence:.2f}", lines


def _provenance(card: Card) -> Iterator[str]:
    made, cost = card.metadata, card.cost
    if made.pattern_ids:
        yield f"Routines: {', '.join(pattern_id[:SHORT_ID] for pattern_id in made.pattern_ids)}"
    if made.model_id:
        yield (
            f"By {made.model_id} with prompt {made.prompt_version}, "
            f"in {made.generation_time_ms} ms, for ${cost.estimated_cost_usd:.6f}"
        )


def _situation(frame: ContextFrame, zone: ZoneInfo) -> Iterator[str]:
    temporal, calendar, tasks = frame.temporal, frame.calendar, frame.tasks
    yield f"{temporal.day_of_week.title()} {temporal.time_block.replace('_', ' ')}"
    if calendar.current:
        yield f"In {calendar.current.summary}"
    yield from (f"Next: {event.summary}, {when(event.start, zone)}" for event in calendar.next)
    if tasks.due_soon or tasks.overdue:
        yield f"Tasks: {len(tasks.due_soon)} due soon, {len(tasks.overdue)} overdue"
    if tasks.reviews:
        yield f"Reviews waiting: {len(tasks.reviews)}"
    if frame.location.commuting or frame.location.label:
        yield "On the way" if frame.location.commuting else f"At {frame.location.label}"
    if topics := frame.conversation.active_topics:
        yield f"Talking about {', '.join(topics)}; {frame.conversation.sentiment}"
    if weather := frame.environment.weather:
        coming = weather.wet_from and f"; {weather.wet_condition} {when(weather.wet_from, zone)}"
        yield f"Weather: {weather.condition}{coming or ''}"
    yield from (f"{signal.name}: {signal.text}" for signal in frame.environment.signals)
    for quote in (move.quote for move in frame.price_moves):
        yield f"{quote.ticker} moved {quote.change_percent:+.2f}% on {quote.day}"
    if recent := frame.routine.recent[-3:]:
        yield f"Lately: {', '.join(f'{a.action} ({when(a.time, zone)})' for a in recent)}"
    if devices := frame.environment.active_devices:
        yield f"Active devices: {', '.join(devices)}"


def _consequences(chain: Explanation, zone: ZoneInfo) -> Iterator[Section]:
    card = chain.card
    for verdict in chain.verdicts:
        checks = [f"{'pass' if c.passed else 'STOP'}  {c.rail}: {c.detail}" for c in verdict.checks]
        yield f"Safety rails: {verdict.verdict}, {when(verdict.time, zone)}", checks
    moments = {
        f"Sent to {', '.join(card.channels)}": card.delivered_at,
        "Taken by a device or a push service": card.received_at,
        "Seen": card.seen_at,
        "Put off until": card.snoozed_until,
        "Answered": card.responded_at,
    }
    lines = [f"{what}: {when(time, zone)}" for what, time in moments.items() if time]
    lines += filter(None, (card.push_problem, card.result.report if card.result else None))
    yield (
        f"Status: {card.status}",
        lines + ([f"Because {card.explanation}."] if card.explanation else []),
    )
    for feedback in chain.feedback[:1]:
        reason = f" ({feedback.rejection_reason})" if feedback.rejection_reason else ""
        yield (
            f"Feedback: {feedback.outcome}{reason}",
            [f"Evidence about the topic: {feedback.evidence}"],
        )
