"""A case is opened, taken step by step, and answered. Each step is a job, and ends as an event."""

from collections.abc import Iterator
from datetime import datetime

from crosspoll_analyst import briefs, evolution, experience, projection, simulations
from crosspoll_analyst.case import Case
from crosspoll_analyst.dating import stated_date
from crosspoll_analyst.state import AnalystState
from crosspoll_analyst.switchboard import asks_for_a_scenario
from crosspoll_analyst.work import StepWork
from crosspoll_common.rules import Job, Rules
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.cards import CardRaised
from crosspoll_events.cases import (
    STEP_OF,
    BriefRequested,
    BriefTopic,
    CaseAnswered,
    CaseDeleted,
    CaseEdited,
    CaseOpened,
    CaseRated,
    CaseRefused,
    Inquiry,
    QuestionAsked,
    StepDiscarded,
    StepResult,
)
from crosspoll_events.envelope import Envelope, Event
from crosspoll_events.predictions import PredictionWithdrawn
from crosspoll_events.preferences import Preference
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.settings import Settings
from crosspoll_events.sources import SourceAdded, SourceSharingChanged
from crosspoll_events.tastes import InForce, may_be_shared
from crosspoll_events.trust import SitesJudged

MOST_OPEN = 20
WORKED_ON_AT_ONCE = 3
IDS_KNOWN = 200
MOST_TASTES = 8


def evolve(state: AnalystState, event: Envelope) -> None:
    match data := event.data:
        case SettingsChanged():
            state.settings = data.settings
        case SourceAdded(local_only=True) | SourceSharingChanged():
            others = [each for each in state.local_sources if each != data.source_id]
            state.local_sources = others + [data.source_id] * data.local_only
        case CaseOpened():
            state.known = [*state.known, data.case_id][-IDS_KNOWN:]
            state.cases[data.case_id] = Case(
                origin=event.origin, since=event.time, opened=data, tastes=_tastes(state, data)
            )
        case CaseAnswered() | CaseDeleted():
            state.cases.pop(data.case_id, None)
    if isinstance(result := event.data, StepResult) and result.case_id in state.cases:
        state.cases[result.case_id] = state.cases[result.case_id].after(event)
    state.tastes.evolve(event)
    simulations.evolve(state.simulations, event)
    experience.evolve(state.experience, event)
    evolution.evolve(state.evolution, event)


def decide(state: AnalystState, event: Envelope, now: datetime) -> Iterator[Event]:
    match data := event.data:
        case QuestionAsked() if data.case_id not in state.known:
            inquiry = _as_meant(data.inquiry, state.settings, now)
            yield _open(state, data.case_id, inquiry, None, now)
        case BriefRequested() if data.case_id not in state.known:
            yield _open(state, data.case_id, Inquiry(question=data.brief.query), data.brief, now)
        case CaseDeleted(was_brief=True):
            yield briefs.take_back(data.case_id, now)
        case StepResult():
            case = state.cases.get(data.case_id)
            if not case or event.id not in case.result_ids.values():
                yield StepDiscarded(case_id=data.case_id, result_id=event.id)
            elif not case.awaited:
                yield from _close(state, case, now)
    yield from simulations.decide(state.simulations, state.settings, event, now)
    yield from experience.decide(state.experience, state.settings, event, now)
    yield from evolution.decide(state.evolution, state.settings, event, now)


def jobs(state: AnalystState) -> Iterator[Job]:
    # A brief is for a meeting that is about to start.
    queue = sorted(state.cases.values(), key=lambda case: not case.opened.brief)
    begun = [case for case in queue[WORKED_ON_AT_ONCE:] if case.result_ids]
    for case in (*queue[:WORKED_ON_AT_ONCE], *begun):
        for step in case.awaited:
            work = StepWork(
                step=step,
                case=case,
                learning=state.settings.learning,
                lessons=experience.lessons(state.experience, state.settings),
                prompts=evolution.in_use(state.evolution, state.settings),
                timezone=state.settings.timezone,
            )
            yield Job(f"{case.id}/{step}", case.origin, work)
    yield from simulations.jobs(state.simulations)
    yield from experience.jobs(state.experience, state.settings)
    yield from evolution.jobs(state.evolution, state.settings)


def forget(state: AnalystState, expired: HistoryExpired) -> None:
    state.tastes.forget(expired)
    simulations.forget(state.simulations, expired)
    experience.forget(state.experience, expired)
    evolution.forget(state.evolution, expired)


def _as_meant(inquiry: Inquiry, settings: Settings, now: datetime) -> Inquiry:
    """With the options that its own words stand for."""
    may_simulate = settings.research.simulate_scenarios and not inquiry.agent
    return inquiry.model_copy(
        update={
            "as_of": inquiry.as_of or stated_date(inquiry.question, settings, now),
            "simulate": inquiry.simulate
            or (may_simulate and asks_for_a_scenario(inquiry.question)),
        }
    )


def _open(
    state: AnalystState, case_id: str, inquiry: Inquiry, brief: BriefTopic | None, now: datetime
) -> CaseOpened | CaseRefused:
    if len(state.cases) >= MOST_OPEN and not brief:
        reason = f"{MOST_OPEN} cases are open, which is the limit. Wait for one to be answered."
        return CaseRefused(case_id=case_id, inquiry=inquiry, reason=reason)
    research = state.settings.research
    if brief:
        may_leave = (brief.public or research.share_private) and not brief.local_only
    else:
        may_leave = not inquiry.private
    return CaseOpened(
        case_id=case_id,
        inquiry=inquiry,
        brief=brief,
        chain=experience.chain(state.experience, state.settings, now),
        outside=research.outside if may_leave else (),
    )


def _close(state: AnalystState, case: Case, now: datetime) -> Iterator[Event]:
    answer = case.citations.answer if case.citations else None
    yield CaseAnswered(case_id=case.id, route=case.route, answer=answer)
    if case.citations and case.citations.verdicts:
        yield SitesJudged(case_id=case.id, verdicts=case.citations.verdicts)
    inquiry, topic = case.opened.inquiry, case.opened.brief
    if answer and topic and briefs.is_useful(case, now):
        yield briefs.card_for(case, topic, answer, state.settings)
    if answer and inquiry.simulate:
        yield from simulations.start(
            state.simulations, state.settings, case.id, inquiry, answer, now
        )


def _tastes(state: AnalystState, opened: CaseOpened) -> tuple[Preference, ...]:
    about = "\n".join([opened.inquiry.question, *(opened.brief.about if opened.brief else ())])
    has_local_sources = bool(state.local_sources)
    return tuple(
        taste.model_copy(
            update={"local_only": not may_be_shared(taste, has_local_sources=has_local_sources)}
        )
        for taste in state.tastes.tastes_for(about)[-MOST_TASTES:]
    )


RULES = Rules(
    name="analyst",
    state=AnalystState,
    consumes={
        BriefRequested,
        CaseDeleted,
        CaseEdited,
        CaseRated,
        QuestionAsked,
        SettingsChanged,
        SourceAdded,
        SourceSharingChanged,
        *InForce.EVENTS,
        *STEP_OF,
        *simulations.CONSUMES,
        *experience.CONSUMES,
        *evolution.CONSUMES,
    },
    emits={
        CardRaised,
        CaseAnswered,
        CaseOpened,
        CaseRefused,
        PredictionWithdrawn,
        SitesJudged,
        StepDiscarded,
        *simulations.EMITS,
        *experience.EMITS,
        *evolution.EMITS,
    },
    evolve=evolve,
    decide=decide,
    tables=projection.TABLES,
    project=projection.project,
    forget=forget,
    jobs=jobs,
)
