"""The packs that a description alone makes: general, policy, and an operator's own."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from crosspoll_domain_pack.description import matches, read_description
from crosspoll_domain_pack.pack import Context, DomainPack, Line, text_in
from crosspoll_domain_pack.vetting import DOUBTFUL, Standing, Suspicion, standing, suspicion, tidy
from crosspoll_events.packs import Entity, Flag, FlagKind

DESCRIPTIONS = Path(__file__).parent / "descriptions"
GENERAL_FILE = DESCRIPTIONS / "general.yaml"


class DescribedPack(DomainPack):
    """It knows the publishers and the flags of `general` too."""

    def __init__(self, path: Path) -> None:
        self._description = own = read_description(path)
        self.always_deep, self.examples = own.always_deep, own.examples
        self.loose_keywords = own.loose_keywords
        layers = [own] if path == GENERAL_FILE else [read_description(GENERAL_FILE), own]
        self._signs = [sign for layer in layers for sign in layer.flags]
        self._kinds = list(dict.fromkeys(sign.kind for sign in self._signs))
        self._publishers = {
            name.lower().removeprefix("www."): credibility
            for layer in layers
            for name, credibility in layer.publishers.items()
        }

    @property
    def name(self) -> str:
        return self._description.name

    @property
    def keywords(self) -> list[str]:
        return [*self._description.keywords, *self.loose_keywords]

    def get_capabilities(self) -> list[str]:
        return [*(["entities"] if self._description.entities else []), "credibility", "flags"]

    async def recognise(self, text: str, context: Context) -> Sequence[Entity]:
        return [
            Entity(name=name, kind=form.kind)
            for form in self._description.entities
            for name in dict.fromkeys(matches(form.pattern, tidy(text)))
        ]

    async def enhance_research(self, query: str, context: Context) -> dict[str, Any]:
        notices = [
            notice.text
            for notice in self._description.notices
            if not notice.when or matches(notice.when, tidy(query))
        ]
        return {"entities": await self.recognise(query, context), "notices": notices}

    async def enhance_verification(self, claims: list[str], context: Context) -> dict[str, Any]:
        flags = [flag for claim in claims for flag in self._flags(claim)]
        credibility = {}
        for claim, site in zip(claims, context["publishers"], strict=False):
            if site not in credibility and (known := standing(self._publishers, site)):
                credibility[site] = known.credibility
                if known.credibility < DOUBTFUL:
                    flags.append(Flag(kind="source", claim=claim, reason=_doubt(site, known)))
        return {"flags": flags, "credibility": credibility}

    async def run(self, capability: str, lines: Sequence[Line], context: Context) -> Sequence[Line]:
        match capability:
            case "entities":
                return [{"entities": await self.recognise(text_in(x), context)} for x in lines]
            case "credibility":
                return [self._credibility(line) for line in lines]
            case "flags":
                return [{"flags": list(self._flags(text_in(line)))} for line in lines]
        return await super().run(capability, lines, context)

    def suspicion(self, kind: FlagKind, claim: str) -> Suspicion:
        return suspicion(self._signs, kind, claim)

    def _flags(self, claim: str) -> Iterator[Flag]:
        for kind in self._kinds:
            if (found := self.suspicion(kind, claim)).is_flagged:
                yield Flag(kind=kind, claim=claim, reason=" ".join(found.reasons))

    def _credibility(self, line: Line) -> Line:
        site = text_in(
            line, next((key for key in ("publisher", "url", "text") if key in line), "publisher")
        )
        known = standing(self._publishers, site)
        imitation = {"imitates": known.imitates} if known and known.imitates else {}
        return {"credibility": known.credibility if known else None, **imitation}


class GeneralPack(DescribedPack):
    def __init__(self) -> None:
        super().__init__(GENERAL_FILE)


class PolicyPack(DescribedPack):
    def __init__(self) -> None:
        super().__init__(DESCRIPTIONS / "policy.yaml")


def _doubt(site: str, known: Standing) -> str:
    if known.imitates:
        return f"{site} looks like {known.imitates}, but is another site."
    return f"{site} is not a source to rely on alone."
