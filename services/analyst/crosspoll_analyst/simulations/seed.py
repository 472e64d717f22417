"""What a simulation starts from, and who may read each part of it."""

from collections.abc import Iterable, Iterator

from crosspoll_events.settings import Settings
from crosspoll_events.simulations import SeedPassage, SimulationRequested, SimulationTerms

PUBLIC_KINDS = ("web", "news", "data")


def terms_of(request: SimulationRequested, settings: Settings) -> SimulationTerms:
    research = settings.research
    may_leave = not request.private and (research.share_private or not request.personal)
    return SimulationTerms(
        question=request.question,
        seed=tuple(_passages(request, research.share_private)),
        rounds=min(request.rounds or research.simulation_rounds, research.simulation_rounds),
        chain=settings.research_chain,
        mirofish=may_leave and "mirofish" in research.outside,
        private=request.private,
    )


def for_mirofish(terms: SimulationTerms) -> str:
    passages = (passage for passage in terms.seed if passage.reach == "anywhere")
    return "\n\n".join([f"# {terms.question}", *(f"## {p.title}\n\n{p.text}" for p in passages)])


def for_model(seed: Iterable[SeedPassage], *, hosted: bool) -> tuple[SeedPassage, ...]:
    return tuple(passage for passage in seed if not hosted or passage.reach != "local_models")


def _passages(request: SimulationRequested, share_private: bool) -> Iterator[SeedPassage]:
    """Quotes, and not the answer's summary, which mixes what may leave with what may not."""
    if request.seed_text:
        yield SeedPassage(title="Background", text=request.seed_text, reach="anywhere")
    for source in request.sources:
        passage = SeedPassage(title=source.title, text=source.quote, reach="anywhere")
        if source.kind in PUBLIC_KINDS:
            yield passage
        elif request.local_only:  # The answer does not say which of them it is.
            yield passage.model_copy(update={"reach": "local_models"})
        else:
            yield passage if share_private else passage.model_copy(update={"reach": "models"})
