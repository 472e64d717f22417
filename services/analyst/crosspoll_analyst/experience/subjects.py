"""What a question is about, as far as its words tell."""

from collections.abc import Collection, Container, Iterable

from crosspoll_analyst.grounding.words import terms, words
from crosspoll_events.experience import Skill

SHORTEST_WORD, LONGEST_WORD = 3, 30

# They say how a person asks, not what about.
_ASKING = terms(
    """best better compare current describe detail difference explain find get give good happen help
    just know last latest like list long look make mean need new next now overview please really
    recent right said say show summarise summarize summary take tell thanks thing think time today
    use want way week work year"""
)


def subject_of(question: str) -> dict[str, str]:
    """Its telling words, by their stems."""
    return {
        stem: word
        for word in words(question)
        if word.isalpha() and SHORTEST_WORD <= len(word) <= LONGEST_WORD
        for stem in terms(word) - _ASKING
    }


def stems_of(skill: Skill) -> set[str]:
    return terms(" ".join(skill.trigger_patterns))


def fits(triggers: Collection[str], subject: Container[str]) -> bool:
    return 2 * sum(stem in subject for stem in triggers) > len(triggers)


def triggered(skills: Iterable[Skill], question: str) -> list[Skill]:
    subject = subject_of(question)
    return [skill for skill in skills if fits(stems_of(skill), subject)]
