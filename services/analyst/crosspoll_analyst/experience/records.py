"""How each route and prompt has fared, and what good cases have in common."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

from crosspoll_analyst.experience.odds import bounds
from crosspoll_analyst.experience.past import Outcome, tally
from crosspoll_analyst.switchboard import DEFAULT_MODES, DEPTH
from crosspoll_events.experience import CasePattern, PromptRecord, RouteLesson, RouteRecord, Tally

K = TypeVar("K", bound=Hashable)

PATTERN_FROM = 3
FEWEST_ON_A_ROUTE = 5
MOST_PATTERNS = 40


def routes(outcomes: Sequence[Outcome]) -> Iterator[RouteRecord]:
    for (pack, complexity), kind in sorted(_grouped(outcomes, _kind).items()):
        for mode in DEPTH:
            if taken := [each for each in kind if each.case.route.execution_mode == mode]:
                yield RouteRecord(pack=pack, complexity=complexity, mode=mode, tally=_tally(taken))


def lessons(outcomes: Sequence[Outcome]) -> Iterator[RouteLesson]:
    free = [each for each in outcomes if not each.must_be_deep]
    for (pack, complexity), kind in sorted(_grouped(free, _kind).items()):
        if better := list(_better_modes(pack, complexity, kind)):
            yield max(better, key=lambda lesson: bounds(lesson.tally)[0])


def prompts(outcomes: Sequence[Outcome]) -> Iterator[PromptRecord]:
    def versions(outcome: Outcome) -> set[str]:
        answered = (s for s in outcome.case.steps if any(a.outcome == "ok" for a in s.attempts))
        return {step.prompt_version for step in answered if step.prompt_version}

    for version, cases in sorted(_grouped(outcomes, versions).items()):
        yield PromptRecord(version=version, tally=_tally(cases))


def patterns(outcomes: Sequence[Outcome]) -> list[CasePattern]:
    """The commonest first."""
    found = [
        CasePattern(type=habit.type, name=habit.name, tally=_tally(cases))
        for habit, cases in sorted(_grouped(outcomes, lambda each: each.habits).items())
        if sum(each.succeeded for each in cases) >= PATTERN_FROM
    ]
    return sorted(found, key=lambda pattern: -pattern.tally.successes)[:MOST_PATTERNS]


def _better_modes(pack: str, complexity: str, kind: Sequence[Outcome]) -> Iterator[RouteLesson]:
    default = DEFAULT_MODES[complexity]
    for mode in DEPTH:
        # Looking less hard finds fewer contradictions, so only the person can speak for it.
        counted = [each for each in kind if each.was_judged or DEPTH[mode] > DEPTH[default]]
        # What a skill did for one subject says little of the rest.
        counted = [each for each in counted if not _skill_took_mode(each)]
        taken = _grouped(counted, lambda each: [each.case.route.execution_mode])
        usual = _tally(each for each in taken[default] if not each.case.inquiry.mode)
        rival = _tally(taken[mode])
        are_enough = min(usual.cases, rival.cases) >= FEWEST_ON_A_ROUTE
        is_better = mode != default and are_enough and bounds(rival)[0] > bounds(usual)[1]
        if is_better and not _are_on_one_subject(taken[mode]):
            yield RouteLesson(
                pack=pack,
                complexity=complexity,
                mode=mode,
                tally=rival,
                default=default,
                default_tally=usual,
            )


def _are_on_one_subject(outcomes: Sequence[Outcome]) -> bool:
    """Then they are grounds for a skill, and not for every question of their kind."""
    usage = Counter(stem for each in outcomes for stem in each.subject)
    return 2 * max(usage.values(), default=0) > len(outcomes)


def _skill_took_mode(outcome: Outcome) -> bool:
    return any(each.startswith("agent_workflow") for each in outcome.case.route.skills)


def _kind(outcome: Outcome) -> list[tuple[str, str]]:
    return [(outcome.case.route.domain_pack, outcome.case.route.complexity)]


def _tally(outcomes: Iterable[Outcome]) -> Tally:
    return tally(each.succeeded for each in outcomes)


def _grouped(
    outcomes: Iterable[Outcome], keys: Callable[[Outcome], Iterable[K]]
) -> defaultdict[K, list[Outcome]]:
    groups = defaultdict(list)
    for outcome in outcomes:
        for key in keys(outcome):
            groups[key].append(outcome)
    return groups
