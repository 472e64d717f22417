"""Finds the subjects on which a pattern holds: from older cases, and tried on later ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import cast

from crosspoll_analyst.experience import records
from crosspoll_analyst.experience.odds import chance_of
from crosspoll_analyst.experience.past import Habit, Outcome, tally
from crosspoll_analyst.experience.subjects import fits, stems_of
from crosspoll_events.answers import Mode
from crosspoll_events.cases import Agent
from crosspoll_events.envelope import derived_id
from crosspoll_events.experience import Skill, Tally

FEWEST_TO_DISTIL, FEWEST_TO_VALIDATE = 3, 2
SHARE_TO_DISTIL = 0.6
MOST_TRIGGERS = 5
GOOD_RATE = 0.7
BY_CHANCE = 0.05

_EVERY_TIME: tuple[Agent, ...] = ("research", "synthesizer")
_IN_DEPTH: tuple[Agent, ...] = ("research", "planner", "verifier", "synthesizer")


@dataclass(frozen=True)
class Candidate:
    habit: Habit
    triggers: frozenset[str]
    sources: Sequence[Outcome]
    """The cases that it was distilled from."""


def distil(outcomes: Sequence[Outcome], known: Sequence[Skill], now: datetime) -> Iterator[Skill]:
    """`outcomes` are oldest first."""
    for pattern in records.patterns(outcomes):
        habit = Habit(pattern.type, pattern.name)
        unspent = _unspent(outcomes, [skill for skill in known if habit_of(skill) == habit])
        candidates = _candidates(habit, unspent)
        for candidate in candidates:
            is_fresh = set(candidate.sources) <= set(unspent)
            # The more subjects are tried, the likelier it is that one passes by chance.
            by_chance = BY_CHANCE / len(candidates)
            if is_fresh and (validation := _validate(candidate, unspent, by_chance)):
                skill = _skill(candidate, validation, now)
                unspent = _unspent(unspent, [skill])
                yield skill


def habit_of(skill: Skill) -> Habit:
    return Habit(skill.type, skill.mode or skill.pack or skill.preferred_sources[0])


def _unspent(outcomes: Sequence[Outcome], skills: Sequence[Skill]) -> Sequence[Outcome]:
    """Without the cases that these speak for. One that its record retired frees the later ones."""
    for skill in skills:
        triggers, frees = stems_of(skill), skill.retired_by == "record"
        outcomes = [
            each
            for each in outcomes
            if not fits(triggers, each.subject) or (frees and each.case.time > skill.since)
        ]
    return outcomes


def _candidates(habit: Habit, outcomes: Sequence[Outcome]) -> list[Candidate]:
    """The best supported first."""
    by_word = defaultdict(list)
    for each in outcomes:
        if each.succeeded and habit in each.chosen:
            for stem in each.subject:
                by_word[stem].append(each)
    usage = Counter(stem for each in outcomes for stem in each.subject)
    found: dict[frozenset[str], Candidate] = {}
    for _, good in sorted(by_word.items(), key=lambda item: (-len(item[1]), item[0])):
        if len(good) >= FEWEST_TO_DISTIL:
            sources = good[: max(FEWEST_TO_DISTIL, int(len(good) * SHARE_TO_DISTIL))]
            shared = set.intersection(*(set(each.subject) for each in sources))
            rarest = sorted(shared, key=lambda stem: (usage[stem], stem))
            triggers = frozenset(rarest[:MOST_TRIGGERS])
            found.setdefault(triggers, Candidate(habit, triggers, sources))
    return list(found.values())


def _validate(candidate: Candidate, outcomes: Sequence[Outcome], by_chance: float) -> Tally | None:
    """Later cases on the subject must keep the habit, do well by it, and differ from the rest."""
    habit, last = candidate.habit, candidate.sources[-1].case.time
    on_subject = {each for each in outcomes if fits(candidate.triggers, each.subject)}
    later = [each for each in on_subject if each.case.time > last]
    kept = tally(habit in each.chosen for each in later)
    with_it = tally(each.succeeded for each in later if habit in each.chosen)
    without = tally(each.succeeded for each in later if habit not in each.chosen)
    elsewhere = tally(habit in each.chosen for each in outcomes if each not in on_subject)
    holds = (
        with_it.successes >= max(FEWEST_TO_VALIDATE, GOOD_RATE * with_it.cases)
        and 2 * kept.successes > kept.cases
        # One case without it, however good, is not enough to speak against it.
        and with_it.successes / with_it.cases >= without.successes / (without.cases + 1)
        and chance_of(kept, elsewhere) <= by_chance
    )
    return with_it if holds else None


def _skill(candidate: Candidate, validation: Tally, now: datetime) -> Skill:
    (kind, name), sources = candidate.habit, candidate.sources
    spellings = (Counter(each.subject[stem] for each in sources) for stem in candidate.triggers)
    mode = cast(Mode, name) if kind == "agent_workflow" else None
    mark = derived_id(name, *(each.case.id for each in sources))[:8]
    return Skill(
        id=f"{kind}_{mark}",
        type=kind,
        trigger_patterns=tuple(sorted(each.most_common(1)[0][0] for each in spellings)),
        recommended_agents=(_IN_DEPTH if mode == "deep" else _EVERY_TIME)
        if mode
        else ("research",),
        preferred_sources=(name,) if kind == "preferred_sources" else (),
        pack=name if kind == "domain_expertise" else "",
        mode=mode,
        success_rate=round(validation.successes / validation.cases, 2),
        distilled_from=len(sources),
        validation=validation,
        since=now,
    )
