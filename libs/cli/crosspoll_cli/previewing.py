"""Every service's real rules over some files, on a virtual clock."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Any

from crosspoll_client import Card
from crosspoll_collector.readers import Reading
from crosspoll_collector.rules import RULES as COLLECTOR
from crosspoll_collector.syncing import Sync
from crosspoll_common.errors import Problem
from crosspoll_common.rules import Job, Rules
from crosspoll_common.simulation import InstantWorker, Simulation
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.actions import ActionEnded
from crosspoll_events.activities import ActivitiesReported, Activity
from crosspoll_events.cards import DeliveryRequested
from crosspoll_events.envelope import Event
from crosspoll_events.predictions import RuleFailed
from crosspoll_events.settings import Settings
from crosspoll_events.settings_text import resolve
from crosspoll_events.sources import SourceAdded, SourceFailed, SourceRead
from crosspoll_feedback.projection import FEEDBACK as OUTCOMES
from crosspoll_feedback.refitting import Refit
from crosspoll_feedback.rules import RULES as FEEDBACK
from crosspoll_gateway.presenting import present
from crosspoll_predictor.candidates import installed_rules
from crosspoll_predictor.habits import MOST_ACTIVITIES, Relearning
from crosspoll_predictor.projection import ACTIVITIES
from crosspoll_predictor.rules import rules_with
from crosspoll_router.acting import Execution
from crosspoll_router.projection import CARDS
from crosspoll_router.rules import RULES as ROUTER
from crosspoll_router.sending import result_of
from crosspoll_safety.rules import RULES as SAFETY

LOG = "activity log"


@dataclass(frozen=True)
class Preview:
    delivered: list[Card]
    held_back: list[Card]
    warnings: list[str]


def send_at_once(job: Job, now: datetime) -> Event:
    if isinstance(job.request, Execution):
        card_id = job.request.request.card_id
        return ActionEnded(card_id=card_id, outcome="failed", report="A simulation runs nothing.")
    assert isinstance(job.request, DeliveryRequested)
    return result_of(job, now if now < job.request.send_by else None)


def simulate(
    files: Mapping[str, bytes | Reading],
    settings: Settings,
    start: datetime,
    twin: InstantWorker | None = None,
) -> Simulation:
    """A person who has added `files` by `start`. The mapping is looked at anew at each sync.

    A `Reading` stands for a connector's source. Without a `twin`, no model may be set.
    """

    def read(job: Job, now: datetime) -> Event:
        assert isinstance(job.request, Sync)
        try:
            address = job.request.address
            if isinstance(content := files[address.source_id], Reading):
                return job.request.report(content, now)
            return job.request.interpret(content, address.label, now)
        except Problem as problem:
            return job.request.failed(str(problem))

    def predict(job: Job, now: datetime) -> Event:
        if isinstance(job.request, Relearning):
            return job.request.on(row["activity"] for row in simulation.rows(ACTIVITIES))
        assert twin
        return twin(job, now)

    def refit(job: Job, _: datetime) -> Event:
        assert isinstance(job.request, Refit)
        return job.request.on([row for row in simulation.rows(OUTCOMES) if row["tests_confidence"]])

    services: list[Rules[Any]] = [
        COLLECTOR,
        rules_with(installed_rules()),
        SAFETY,
        ROUTER,
        FEEDBACK,
    ]
    workers = {"collector": read, "predictor": predict, "router": send_at_once, "feedback": refit}
    simulation = Simulation(services, workers, start)
    simulation.tell(
        SettingsChanged(settings=settings),
        *(
            SourceAdded(source_id=name, label=PurePath(name).name, via="file", sealed_location="")
            for name in files
        ),
    )
    return simulation


def live_through(simulation: Simulation, activities: Iterable[Activity], end: datetime) -> None:
    """What lies in the past is imported, and the rest is pushed as it happens."""
    ordered = [a.model_copy(update={"source_id": LOG}) for a in activities if a.time < end]
    ordered.sort(key=lambda activity: activity.time)
    if ordered:
        past = tuple(activity for activity in ordered if activity.time < simulation.now)
        simulation.tell(
            SourceAdded(source_id=LOG, label=LOG, via="push", sealed_location=""),
            ActivitiesReported(activities=past[-MOST_ACTIVITIES:], imported=True),
        )
        for activity in ordered[len(past) :]:
            simulation.run_until(activity.time.astimezone(UTC))
            simulation.tell(ActivitiesReported(activities=(activity,)))
    simulation.run_until(end)


def cards_of(simulation: Simulation) -> tuple[list[Card], list[Card]]:
    """Those that were delivered and those that were held back, each in order of time."""
    cards = [present(row) for row in simulation.rows(CARDS) if not row["merged_into"]]
    cards.sort(key=lambda card: card.delivered_at or card.timestamp)
    return [c for c in cards if c.delivered_at], [c for c in cards if not c.delivered_at]


def preview_cards(
    files: Mapping[str, bytes],
    settings: Settings,
    start: datetime,
    end: datetime,
    activities: Iterable[Activity] = (),
) -> Preview:
    # The files will not change, and a preview asks no model.
    offline = {"collection.calendar_sync_interval_sec": "86400", "prediction.model": "off"}
    simulation = simulate(files, resolve(offline, base=settings), start)
    _raise_failure(simulation)
    live_through(simulation, activities, end)
    _raise_failure(simulation)
    delivered, held_back = cards_of(simulation)
    # Nobody could answer them, so that they then expired says nothing.
    delivered = [card.model_copy(update={"status": "delivered"}) for card in delivered]
    return Preview(delivered, held_back, list(dict.fromkeys(_warnings(simulation))))


def _warnings(simulation: Simulation) -> Iterator[str]:
    for read in simulation.events(SourceRead):
        yield from (f"{read.data.source_id}: {note}" for note in read.data.warnings)
    for failed in simulation.events(RuleFailed):
        yield f"The rule {failed.data.rule} failed: {failed.data.error}."


def _raise_failure(simulation: Simulation) -> None:
    for event in simulation.events(SourceFailed):
        raise Problem(f"{event.data.source_id}: {event.data.problem}")
