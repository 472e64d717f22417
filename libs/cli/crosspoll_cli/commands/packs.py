"""pack, which needs no servers."""

import asyncio
import sys
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime
from io import BufferedIOBase
from pathlib import Path
from typing import Annotated, Any, cast, get_args

import typer
from pydantic_core import to_jsonable_python

from crosspoll_cli.folder import Folder
from crosspoll_cli.json_lines import Numbered, batches
from crosspoll_cli.output import AsJson, print_json, print_table
from crosspoll_common import plugins
from crosspoll_common.config import load_config
from crosspoll_common.errors import Problem
from crosspoll_common.logs import configure_logs
from crosspoll_domain_pack.enclosure import Enclosure
from crosspoll_domain_pack.finance.listing import load_companies
from crosspoll_domain_pack.markets import Markets
from crosspoll_domain_pack.pack import DomainPack, Line, context_for, text_in
from crosspoll_domain_pack.registry import GROUP, Registry, enabled, is_file, load_pack
from crosspoll_domain_pack.results import as_findings, as_review
from crosspoll_domain_pack.tools import Tools
from crosspoll_events.packs import FINANCE, DomainWanted
from crosspoll_events.settings import OutsideService
from crosspoll_knowledge.local import Models
from crosspoll_outside import Page
from crosspoll_outside.outside import SEARCHES_KEPT
from crosspoll_outside.searches import MAX_QUERY, SEARCHES, Search
from crosspoll_outside.standalone import Standalone

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="List the domain packs, and run one on JSON lines.")
app.add_typer(group, name="pack")

STAGES = ("research", "verification")
"""Every pack has these, besides its own capabilities."""
NOBODY = ""
ARTICLES = 5

ConfigFile = Annotated[Path | None, typer.Option("--config", help="The configuration file.")]


@group.command("list")
def list_packs(config: ConfigFile = None, as_json: AsJson = False) -> None:
    """List the packs that are installed or configured, and what each can do."""
    tools = _tools(config)
    on = enabled(tools.config.packs)
    packs: list[dict[str, Any]] = [
        _describe(entry, tools) | {"enabled": entry in on}
        for entry in dict.fromkeys([*on, *plugins.installed(GROUP)])
    ]
    if as_json:
        return print_json(packs)
    rows = (
        (
            pack["name"],
            "broken" if "problem" in pack else "enabled" if pack["enabled"] else "off",
            pack.get("problem") or ", ".join(pack["capabilities"]),
        )
        for pack in packs
    )
    print_table(["pack", "state", "capabilities"], rows)


@group.command()
def detect(question: str, config: ConfigFile = None, as_json: AsJson = False) -> None:
    """Show which pack would take a question, and why."""
    tools = _tools(config)
    with closing(Registry(enabled(tools.config.packs), tools)) as registry:
        domain = asyncio.run(registry.detect(DomainWanted(user=NOBODY, text=question), None))
    if as_json:
        return print_json(domain)
    print_table(["pack", "by", "signs"], [(domain.pack, domain.by, ", ".join(domain.signs))])


@group.command()
def run(
    pack: Annotated[str, typer.Argument(help="Its name, or its YAML file.")],
    capability: str,
    companies: Annotated[
        str | None, typer.Option(metavar="FILE_OR_URL", help="A list of companies: JSON or CSV.")
    ] = None,
    outside: Annotated[
        list[str] | None, typer.Option(metavar="SERVICE", help="One that research may ask.")
    ] = None,
    config: ConfigFile = None,
    _: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Answer each JSON line of standard input, such as {"text": "..."}, with one of its own."""
    if unknown := set(outside or ()) - set(services := get_args(OutsideService)):
        raise Problem(f"There is no service {min(unknown)!r}. They are {', '.join(services)}.")
    tools = _tools(config, companies)
    with closing(_find(pack, tools)) as found, asyncio.Runner() as runner:
        if capability not in (known := [*found.capabilities, *STAGES]):
            raise Problem(f"{found.name} cannot do {capability!r}. It can do {', '.join(known)}.")
        if found.name == FINANCE and capability in ("tickers", "entities"):
            runner.run(_check_company_list(tools, outside or ()))
        for batch in filter(None, batches(cast(BufferedIOBase, sys.stdin.buffer))):
            runner.run(_answer(found, capability, batch, outside or ()))


def _tools(file: Path | None, companies: str | None = None) -> Tools:
    configure_logs("warning")
    config = load_config(Folder.current().config_file(file))
    config = config.model_copy(update={"company_list": companies or config.company_list})
    door = Standalone()

    async def news(query: str, *, user: str, as_of: datetime | None) -> Sequence[Page]:
        search = Search(query[:MAX_QUERY], as_of, ARTICLES)
        pages = await door.call(
            "newsapi",
            repr(search),
            lambda http: SEARCHES["newsapi"](http, door.settings, search),
            user=user,
            keep=SEARCHES_KEPT,
        )
        return search.select(pages)

    return Tools(config, Models(config), Markets(), news)


def _describe(entry: str, tools: Tools) -> dict[str, Any]:
    try:
        with closing(load_pack(entry, tools)) as pack:
            keywords = [*pack.keywords, *pack.loose_keywords]
            return {"name": pack.name, "capabilities": pack.capabilities, "keywords": keywords}
    except Problem as problem:
        return {"name": Path(entry).stem, "problem": str(problem)}


def _find(name: str, tools: Tools) -> Enclosure:
    """A YAML pack that is configured goes by its name too."""
    if not is_file(name) and name not in plugins.installed(GROUP):
        for entry in filter(is_file, enabled(tools.config.packs)):
            if _describe(entry, tools)["name"] == name:
                return load_pack(entry, tools)
    return load_pack(name, tools)


async def _check_company_list(tools: Tools, outside: Sequence[str]) -> None:
    if source := tools.config.company_list:
        await load_companies(source, tools.markets.outside.settings.crosspoll_sec_contact)
    elif not await tools.markets.companies(NOBODY, outside):
        typer.echo(
            "crosspoll: There is no list of companies, so only well-known ones and explicit "
            "tickers are found. Give the SEC's with --companies FILE_OR_URL.",
            err=True,
        )


async def _answer(
    pack: Enclosure, capability: str, batch: Sequence[Numbered], outside: Sequence[str]
) -> None:
    lines = [line for _, line in batch]

    async def work(own: DomainPack) -> list[Line]:
        if capability in STAGES:
            answers = [await _stage(own, capability, line, outside) for line in lines]
        else:
            answers = list(await own.run(capability, lines, context_for(NOBODY, outside=outside)))
        ids = ({"id": line["id"]} if "id" in line else {} for line in lines)
        return [to_jsonable_python({**a, **b}) for a, b in zip(ids, answers, strict=True)]

    try:
        answers = await pack.call(work, None)
    except Problem as problem:
        if len(batch) == 1:
            raise Problem(f"Line {batch[0][0]}: {problem}") from None
        for half in (batch[: len(batch) // 2], batch[len(batch) // 2 :]):  # To find the line.
            await _answer(pack, capability, half, outside)
    else:
        for answer in answers:
            print_json(answer)


async def _stage(pack: DomainPack, stage: str, line: Line, outside: Sequence[str]) -> Line:
    publisher = text_in(line, "publisher") if "publisher" in line else ""
    context = context_for(NOBODY, outside=outside, publishers=[publisher])
    if stage == "research":
        returned = await pack.enhance_research(text_in(line), context)
        return as_findings(pack.name, returned, None).model_dump()
    return as_review(await pack.enhance_verification([text_in(line)], context)).model_dump()
