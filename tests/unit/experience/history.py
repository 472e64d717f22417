"""A person's past cases, and the analyst learning from them."""

import itertools
from datetime import timedelta
from uuid import uuid4

from crosspoll_analyst import switchboard
from crosspoll_analyst.experience import NO_LESSONS
from crosspoll_analyst.experience.past import Attempt, ClosedCase, Work
from crosspoll_analyst.experience.studying import review_skills, study
from crosspoll_events.answers import CitedAnswer, CitedSource
from crosspoll_events.cases import CaseDeleted, CaseOpened, Inquiry
from crosspoll_events.learning import LearningStarted
from crosspoll_events.packs import Domain
from tests.support.models import providers_with
from tests.unit.analyst.casework import NOW, asked

GENERAL = Domain()
FINANCE = Domain(pack="finance", by="keyword", always_deep=True)
PROVIDERS = providers_with({})
MORTGAGES = [
    "Can I overpay my mortgage?",
    "Which mortgage suits freelancers?",
    "Mortgage fees in Spain?",
    "Are mortgages portable?",
    "Who insures a mortgage?",
]

_ticks = itertools.count()


def closed(
    question="Where is it?",
    rating=None,
    *,
    sites=(),
    attempts=(),
    domain=GENERAL,
    lessons=NO_LESSONS,
    at=NOW - timedelta(hours=1),
    answer=None,
    edited=False,
    **choices,
):
    """Each comes a moment after the last."""
    tick, inquiry = next(_ticks), Inquiry(question=question, **choices)
    if inquiry.pack:
        domain = Domain(pack=inquiry.pack, by="choice")
    sources = [CitedSource(title="", url="", quote="", kind="web", publisher=s) for s in sites]
    sound = {"summary": "", "confidence": 0.6, "method": "extraction", "sources": sources}
    tried = [Attempt(model=model, outcome=outcome) for model, outcome in attempts]
    return ClosedCase(
        id=str(tick),
        time=at + timedelta(microseconds=tick),
        inquiry=inquiry,
        route=switchboard.route(CaseOpened(case_id="c", inquiry=inquiry), domain, lessons),
        answer=CitedAnswer(**sound | (answer or {})),
        rating=rating,
        edited=edited,
        steps=[Work(prompt_version="synthesizer-1", attempts=tried)],
    )


def result_of(job, cases, now):
    work = job.request
    if work.task == "skills":
        return review_skills(work, cases, now)
    return study(work, cases, PROVIDERS)


def learn(person, task, cases):
    """Returns the run's end."""
    [job] = person.when(LearningStarted(run_id=str(uuid4()), task=task)).jobs
    return person.when(result_of(job, cases, person.now)).decisions[-1]


def new_case(person, question="Where is Lyon?", **choices):
    """What the switchboard is handed."""
    case_id = str(uuid4())
    [job] = person.when(asked(question, case_id, **choices)).jobs
    person.when(CaseDeleted(case_id=case_id))
    return job.request


def route_for(person, question, domain=GENERAL, **choices):
    work = new_case(person, question, **choices)
    return switchboard.route(work.case.opened, domain, work.lessons)
