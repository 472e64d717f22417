"""A case, for people to read. Its text comes from pages and models, so none of it is trusted."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, tzinfo

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from crosspoll_cli.output import SHORT_ID, when
from crosspoll_client.cases import Case, CaseStep
from crosspoll_client.fields import plain
from crosspoll_client.simulations import Simulation
from crosspoll_events.answers import CitedAnswer, CitedSource, Plan
from crosspoll_events.cases import CaseRouted, EvidenceGathered, EvidenceVerified, PlanMade
from crosspoll_events.evidence import Evidence, day_published
from crosspoll_events.packs import Flag
from crosspoll_events.spending import dollars

_MARKER = re.compile(r"\[\d+\]")

Blocks = Iterator[RenderableType]


def report(case: Case, zone: tzinfo, simulations: Sequence[Simulation] = ()) -> Blocks:
    if case.edited:
        yield Group(Text("Your version", "bold"), Text(plain(case.edited)))
    if case.answer:
        yield from _answer(case.answer, zone)
    elif case.status == "answered":
        yield from _last_result(case, zone)
    elif case.status == "open":
        yield Text(f"It is still open. To wait: crosspoll case show {case.id[:SHORT_ID]} --wait")
    else:
        yield Text(f"It was refused. {case.reason}")
    yield from _listed("Simulations", map(_simulation, simulations))
    if case.answer and case.answer.simulation_recommended and not simulations:
        yield Text(f"A simulation may help: crosspoll simulation submit {case.id[:SHORT_ID]}")
    yield Text(_footer(case, zone), "dim")


def step_line(step: CaseStep) -> Text:
    seconds = f"{step.milliseconds / 1000:5.1f} s"
    return Text(f"{step.step:<11} {seconds}  {one_line(step.note)}", "dim")


def one_line(text: str) -> str:
    """A line break in a title could pass the rest off as a line of ours."""
    return " ".join(plain(text).split())


def _answer(answer: CitedAnswer, zone: tzinfo) -> Blocks:
    summary = Text(plain(answer.summary))
    summary.highlight_regex(_MARKER, "cyan")
    yield summary
    yield from _numbered("Sources", [(each, each.quote) for each in answer.sources], zone)
    yield from _listed(
        "Sources disagree",
        (f"{_says(each.first)} But {_says(each.second)}" for each in answer.contradictions),
        "yellow",
    )
    yield from _flags(answer.flags)
    yield from _listed(
        "Removed, as no source bore it out",
        (f"“{each.text}” {each.reason}" for each in answer.removed),
    )
    yield from _listed(
        "Sources that failed",
        (f"{each.source}: {each.problem}" for each in answer.failed_sources),
        "yellow",
    )
    yield from _plan(answer.plan or Plan())
    yield from _listed("Notes", answer.notices)
    confidence = f"Confidence {answer.confidence:.0%}"
    yield next(_listed(confidence, answer.uncertainty_factors), Text(confidence, "bold"))


def _last_result(case: Case, zone: tzinfo) -> Blocks:
    """Of an agent that was run alone."""
    results = {step.step: step.result for step in case.steps}
    research = EvidenceGathered.model_validate(results.get("research", {"caseId": case.id}))
    found = [(each, each.text) for each in research.evidence]
    yield Text(one_line(case.steps[-1].note))
    match case.inquiry.agent:
        case "switchboard":
            yield from _listed(
                "Because", CaseRouted.model_validate(results["switchboard"]).route.reasons
            )
        case "research":
            yield from _listed("Searched outside for", research.queries)
            yield from _numbered("Evidence", found, zone)
        case "planner":
            yield from _plan(PlanMade.model_validate(results["planner"]).plan)
        case "verifier":
            verified = EvidenceVerified.model_validate(results["verifier"])
            yield from _listed("Claims", _claims(verified))
            yield from _flags(verified.flags)
            yield from _numbered("Evidence", found, zone)
    yield from _listed("Notes", research.notices)
    failures = (each for result in results.values() for each in result["failures"])
    yield from _listed("Failed", (f"{f['source']}: {f['problem']}" for f in failures), "yellow")


def _claims(verified: EvidenceVerified) -> Iterator[str]:
    def cited(places: Sequence[int]) -> str:
        return "".join(f"[{place + 1}]" for place in places)

    for claim in verified.claims:
        agree = f" Supported by {cited(claim.supported_by)}." if claim.supported_by else ""
        differ = f" Disputed by {cited(claim.contradicted_by)}." if claim.contradicted_by else ""
        yield f"{claim.text} {cited([claim.evidence])}{agree}{differ}"


def _flags(flags: Sequence[Flag]) -> Blocks:
    lines = (f"{each.kind}: “{each.claim}” {each.reason}" for each in flags)
    yield from _listed("Flagged", lines, "red")


def _plan(plan: Plan) -> Blocks:
    yield from _listed("Suggested next steps (not checked)", plan.actions)
    yield from _listed("Open questions", plan.open_questions)


def _simulation(simulation: Simulation) -> str:
    short, status = simulation.id[:SHORT_ID], simulation.status.capitalize()
    if simulation.is_open:
        return f"{status}: crosspoll simulation status {short} --wait"
    if simulation.status == "completed":
        return f"{status}: crosspoll simulation report {short}"
    return f"{status}. {simulation.problem}"


def _says(source: CitedSource) -> str:
    return f"{source.title}: “{source.quote}”"


def _numbered(
    title: str, quoted: Sequence[tuple[CitedSource | Evidence, str]], zone: tzinfo
) -> Blocks:
    grid = _grid()
    for number, (source, quote) in enumerate(quoted, 1):
        day = _day(day_published(source.published_at, zone)) if source.published_at else ""
        about = (source.title, day, source.url)
        origin = Text(one_line(" · ".join(filter(None, about))), "dim")
        grid.add_row(Text(f"[{number}]", "cyan"), Group(Text(f"“{one_line(quote)}”"), origin))
    if quoted:
        yield Group(Text(title, "bold"), grid)


def _listed(title: str, lines: Iterable[str], colour: str = "") -> Blocks:
    grid = _grid()
    for line in lines:
        grid.add_row("-", Text(one_line(line)))
    if grid.rows:
        yield Group(Text(title, f"bold {colour}"), grid)


def _grid() -> Table:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    return grid


def _day(day: date) -> str:
    return f"{day:%d %b %Y}".lstrip("0")


def _footer(case: Case, zone: tzinfo) -> str:
    inquiry, route, answer = case.inquiry, case.route, case.answer
    facts = (
        f"Case {case.id[:SHORT_ID]}",
        when(case.time, zone),
        inquiry.as_of and f"as of {_day(inquiry.as_of.astimezone(zone))}",
        inquiry.private and "private",
        route and f"{route.execution_mode} mode, {route.domain_pack} pack",
        answer and answer.model,
        case.cost.micro_usd and dollars(case.cost.micro_usd),
        case.rating and f"rated {case.rating} of 5{case.comment and f': {case.comment}'}",
    )
    return one_line(" · ".join(str(fact) for fact in facts if fact))
