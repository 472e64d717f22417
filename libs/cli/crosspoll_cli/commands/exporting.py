"""export."""

import hashlib
import os
import sys
from contextlib import nullcontext, redirect_stdout
from enum import StrEnum
from pathlib import Path
from typing import Annotated, cast
from zoneinfo import ZoneInfo

import typer

from crosspoll_cli.connection import gateway
from crosspoll_cli.output import SHORT_ID, AsJson, print_json, print_table, saving, say, when
from crosspoll_client import Client
from crosspoll_common.errors import Problem
from crosspoll_events.refinement import MANIFEST, BatchFileName, BatchManifest, BatchOptions

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Write your answers as preference data.")
app.add_typer(group, name="export")


class DpoFormat(StrEnum):
    standard = "standard"
    conversational = "conversational"
    openai = "openai"


class KtoFormat(StrEnum):
    standard = "standard"
    conversational = "conversational"


Out = Annotated[Path, typer.Option(metavar="FILE", help="Such as pairs.jsonl, or - to print it.")]
Similar = Annotated[bool, typer.Option(help="Pair across closely similar contexts too.")]
Paired = Annotated[
    bool, typer.Option("--with-paired", help="Give KTO the answers that are in a pair too.")
]
LocalOnly = Annotated[
    bool, typer.Option("--with-local-only", help="Include what came from local-only sources.")
]
TwinForm = Annotated[
    bool, typer.Option("--twin-form", help="The twin's own instructions and JSON answers.")
]


@group.command()
def dpo(
    out: Out,
    form: Annotated[DpoFormat, typer.Option("--format", case_sensitive=False)] = DpoFormat.standard,
    similar: Similar = True,
    with_local_only: LocalOnly = False,
    twin_form: TwinForm = False,
    as_json: AsJson = False,
) -> None:
    """Write every pair of a card that you preferred and one that you did not."""
    options = BatchOptions(
        files=(_name("dpo", form),),
        similar=similar,
        with_local_only=with_local_only,
        twin_form=twin_form,
    )
    made = _export(options, out)
    advice = "" if made.files[0].lines else " Editing a card makes one."
    _report_file(made, _pairs(made), out, advice, as_json)


@group.command()
def kto(
    out: Out,
    form: Annotated[KtoFormat, typer.Option("--format", case_sensitive=False)] = KtoFormat.standard,
    paired: Paired = False,
    with_local_only: LocalOnly = False,
    twin_form: TwinForm = False,
    as_json: AsJson = False,
) -> None:
    """Write every card that you accepted or rejected, and that is in no pair."""
    options = BatchOptions(
        files=(_name("kto", form),),
        paired_in_kto=paired,
        with_local_only=with_local_only,
        twin_form=twin_form,
    )
    made = _export(options, out)
    elsewhere = (made.edit_pairs or made.same_prompt_pairs) and not paired
    advice = " --with-paired adds those that are in pairs." if elsewhere else ""
    _report_file(made, _outcomes(made), out, advice, as_json)


@group.command()
def batches(as_json: AsJson = False) -> None:
    """List the scheduled batches. No pair is in two of them."""
    with gateway() as client:
        found, zone = client.batches(), ZoneInfo(client.me().timezone)
    if as_json:
        return print_json(found)
    if not found:
        return say("There is no batch yet. One is made within a day of an answer.")
    print_table(
        ["id", "made", "holds"],
        (
            [each.id[:SHORT_ID], when(each.made_at, zone), f"{_pairs(each)}; {_outcomes(each)}"]
            for each in found
        ),
    )


@group.command()
def batch(
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="It is made if need be.")],
    batch_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Left out: all that is retained.")
    ] = None,
    with_local_only: LocalOnly = False,
    as_json: AsJson = False,
) -> None:
    """Save a batch in every format, with its manifest."""
    with gateway() as client:
        if batch_id is None:
            made = client.make_batch(BatchOptions(with_local_only=with_local_only))
        else:
            made = client.batch(batch_id.strip() or "none")
        try:
            out.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise Problem(f"The folder {out} cannot be made: {error.strerror}.") from None
        for name in (*(file.name for file in made.files), MANIFEST):
            _save(client, made, name, out / name, with_local_only)
    _report(made, f"Saved {_pairs(made)} and {_outcomes(made)} in {out}.", as_json)


def _name(method: str, form: str) -> BatchFileName:
    return cast(
        BatchFileName, f"{method}.jsonl" if form == "standard" else f"{method}-{form}.jsonl"
    )


def _export(options: BatchOptions, out: Path) -> BatchManifest:
    with gateway() as client:
        made = client.make_batch(options)
        _save(client, made, made.files[0].name, out, options.with_local_only)
    return made


def _save(
    client: Client, made: BatchManifest, name: str, path: Path, with_local_only: bool
) -> None:
    digest = hashlib.sha256()
    with nullcontext(sys.stdout.buffer) if _is_stdout(path) else saving(path) as out:
        for piece in client.batch_file(made.id, name, with_local_only=with_local_only):
            digest.update(piece)
            out.write(piece)
        out.flush()
        if any(file.name == name and file.sha256 != digest.hexdigest() for file in made.files):
            raise Problem(f"The download broke off, so {path} was not saved. Try again.")


def _is_stdout(path: Path) -> bool:
    try:
        return str(path) == "-" or os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    except OSError:
        return False


def _report_file(made: BatchManifest, holds: str, out: Path, advice: str, as_json: bool) -> None:
    if not _is_stdout(out):
        return _report(made, f"Wrote {holds} to {out}.{advice}", as_json)
    with redirect_stdout(sys.stderr):  # A trainer could not load the lines with this among them.
        _report(made, f"Wrote {holds}.{advice}", as_json)


def _report(made: BatchManifest, text: str, as_json: bool) -> None:
    if as_json:
        return print_json(made)
    say(text)
    if made.withheld:
        say(
            f"Left out: {_some(made.withheld, 'answer')} that may draw on a local-only source. "
            "For a trainer of your own, make a new export with --with-local-only."
        )


def _pairs(made: BatchManifest) -> str:
    kinds = {
        "from edits": made.edit_pairs,
        "from one prompt": made.same_prompt_pairs,
        "from similar contexts": made.similar_context_pairs,
    }
    parts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items() if count)
    return _some(sum(kinds.values()), "pair") + (f" ({parts})" if parts else "")


def _outcomes(made: BatchManifest) -> str:
    total = made.desirable + made.undesirable
    return _some(total, "outcome") + (f" ({made.desirable:,} wanted)" if total else "")


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
