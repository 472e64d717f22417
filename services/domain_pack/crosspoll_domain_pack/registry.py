"""The packs that are enabled, and the answers to the analyst's three look-ups."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

import structlog

from crosspoll_common import plugins
from crosspoll_common.errors import Problem
from crosspoll_domain_pack import metrics
from crosspoll_domain_pack.described import DescribedPack
from crosspoll_domain_pack.detection import best_supported, keywords_in, nearest
from crosspoll_domain_pack.enclosure import Enclosure
from crosspoll_domain_pack.pack import DomainPack, context_for
from crosspoll_domain_pack.results import as_findings, as_review
from crosspoll_domain_pack.tools import EquippedPack, Tools
from crosspoll_events.embeddings import Embedding
from crosspoll_events.evidence import FailedSource
from crosspoll_events.packs import (
    GENERAL,
    Domain,
    DomainWanted,
    PackFindings,
    PackResearchWanted,
    PackReview,
    PackReviewWanted,
)

logger = structlog.get_logger()

GROUP = "crosspoll.packs"
RECOGNITION_SECONDS = 4.0
MEANING_SECONDS = 6.0
WORK_SECONDS = 20.0

_Signs = Mapping[str, Sequence[str]]


def enabled(setting: str) -> list[str]:
    """Names and YAML files, in order of precedence. `general` is always last."""
    entries = (entry.strip() for entry in setting.split(","))
    return [*dict.fromkeys(entry for entry in entries if entry not in ("", GENERAL)), GENERAL]


def is_file(entry: str) -> bool:
    return entry.lower().endswith((".yaml", ".yml"))


def load_pack(entry: str, tools: Tools) -> Enclosure:
    """By its entry point's name, or from its YAML file."""
    try:
        pack = _make(entry, tools)
        return Enclosure(pack, may_block=not isinstance(pack, EquippedPack))
    except Problem:
        raise
    except (Exception, SystemExit) as error:
        raise Problem(
            f"The pack {entry} cannot be loaded ({type(error).__name__}). "
            "Repair or reinstall the package that provides it."
        ) from None


def _make(entry: str, tools: Tools) -> DomainPack:
    if is_file(entry):
        return DescribedPack(Path(entry).expanduser())
    pack = plugins.load(GROUP, entry, "pack")
    if isinstance(pack, type):
        pack = pack(tools) if issubclass(pack, EquippedPack) else pack()
    if not isinstance(pack, DomainPack) or pack.name != entry:
        raise Problem(f"The entry point {entry} must name a DomainPack whose name is {entry}.")
    return pack


class Registry:
    def __init__(self, entries: Sequence[str], tools: Tools) -> None:
        self._models = tools.models
        self._examples: dict[str, Sequence[Embedding]] = {}
        self.packs: dict[str, Enclosure] = {}
        self.broken: dict[str, str] = {}
        for entry in entries:
            try:
                pack = load_pack(entry, tools)
                if self.packs.setdefault(pack.name, pack) is not pack:
                    pack.close()
                    raise Problem(f"Another pack is called {pack.name}. Rename one, or disable it.")
            except Problem as problem:
                logger.warning("a pack cannot be loaded", pack=entry, problem=str(problem))
                self.broken[Path(entry).stem] = str(problem)
        for name in (*self.packs, *self.broken):
            metrics.note_loading(name, loaded=name not in self.broken)

    def close(self) -> None:
        for pack in self.packs.values():
            pack.close()

    async def detect(
        self, wanted: DomainWanted, patience: float | None = MEANING_SECONDS
    ) -> Domain:
        """The cheapest signs first. `patience` is for the embedding model."""
        failures = [_failure(name, problem) for name, problem in self.broken.items()]

        def domain(
            name: str, by: Literal["choice", "keyword", "entity", "meaning"], signs: _Signs
        ) -> Domain:
            return Domain(
                pack=name,
                by=by,
                signs=tuple(signs.get(name, ())),
                always_deep=self.packs[name].always_deep,
                failures=tuple(failures),
            )

        if wanted.pack:
            if wanted.pack in self.broken and wanted.pack not in self.packs:
                return Domain(failures=tuple(failures))
            return domain(self._named(wanted.pack).name, "choice", {})
        clear = {name: keywords_in(wanted.text, p.keywords) for name, p in self.packs.items()}
        if name := best_supported(clear):
            return domain(name, "keyword", clear)
        able = [name for name, pack in self.packs.items() if pack.recognises]
        entities = {name: await self._entities(name, wanted, failures) for name in able}
        if name := best_supported(entities):
            return domain(name, "entity", entities)
        loose = {name: keywords_in(wanted.text, p.loose_keywords) for name, p in self.packs.items()}
        if wanted.by_meaning:
            name = await self._by_meaning(wanted.text, loose, patience)
        else:
            name = _by_several(loose)
        if name:
            return domain(name, "keyword" if loose[name] else "meaning", loose)
        return Domain(failures=tuple(failures))

    async def research(self, wanted: PackResearchWanted) -> PackFindings:
        context = context_for(wanted.user, as_of=wanted.as_of, outside=wanted.outside)

        async def work(pack: DomainPack) -> PackFindings:
            returned = await pack.enhance_research(wanted.query, context)
            return as_findings(wanted.pack, returned, wanted.as_of)

        try:
            return await self._named(wanted.pack).call(work, WORK_SECONDS)
        except Problem as problem:
            return PackFindings(failures=(_failure(wanted.pack, problem),))

    async def verify(self, wanted: PackReviewWanted) -> PackReview:
        context = context_for(wanted.user, publishers=[each.publisher for each in wanted.claims])
        claims = [each.text for each in wanted.claims]

        async def work(pack: DomainPack) -> PackReview:
            return as_review(await pack.enhance_verification(claims, context))

        try:
            return await self._named(wanted.pack).call(work, WORK_SECONDS)
        except Problem as problem:
            return PackReview(failures=(_failure(wanted.pack, problem),))

    def _named(self, name: str) -> Enclosure:
        if name not in self.packs:
            missing = f"There is no pack {name!r}. They are {', '.join(sorted(self.packs))}."
            raise Problem(self.broken.get(name, missing))
        return self.packs[name]

    async def _entities(
        self, name: str, wanted: DomainWanted, failures: list[FailedSource]
    ) -> list[str]:
        async def work(pack: DomainPack) -> list[str]:
            found = await pack.recognise(wanted.text, context_for(wanted.user))
            return [str(entity.identifier or entity.name) for entity in found]

        try:
            return await self.packs[name].call(work, RECOGNITION_SECONDS)
        except Problem as problem:
            failures.append(_failure(name, problem))
            return []

    async def _by_meaning(self, text: str, loose: _Signs, patience: float | None) -> str | None:
        if not any(pack.examples for name, pack in self.packs.items() if name != GENERAL):
            return None
        try:
            async with asyncio.timeout(patience):
                for name, pack in self.packs.items():
                    if name not in self._examples:
                        self._examples[name] = await self._models.embed(pack.examples)
                [question] = await self._models.embed([text])
        except (Problem, TimeoutError):
            return _by_several(loose)
        if any(own and own[0].model != question.model for own in self._examples.values()):
            self._examples.clear()
        return nearest(question, self._examples, loose)


def _failure(pack: str, problem: object) -> FailedSource:
    return FailedSource(source=f"the {pack} pack", problem=str(problem))


def _by_several(loose: _Signs) -> str | None:
    return best_supported({name: found for name, found in loose.items() if len(found) > 1})
