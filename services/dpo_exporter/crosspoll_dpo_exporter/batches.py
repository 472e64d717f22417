"""A batch: the files and their manifest, in a ZIP that is the same whenever it is made again."""

import hashlib
import io
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from crosspoll_dpo_exporter.batching import Batching
from crosspoll_dpo_exporter.examples import Example
from crosspoll_dpo_exporter.formats import Line, Lines
from crosspoll_dpo_exporter.pairing import last_answers, lone, pairs_of
from crosspoll_events.refinement import MANIFEST, BatchFile, BatchFileName, BatchManifest


def batch_of(job: Batching, examples: Sequence[Example]) -> tuple[BatchManifest, bytes]:
    """`examples` may start before the batch does, since an answer pairs with earlier ones."""
    options, lines = job.options, Lines(job.options)

    def allowed(*parts: Example) -> bool:
        return options.with_local_only or all(part.shareable_context for part in parts)

    covered = [example for example in examples if example.number > job.after]
    found = [
        pair
        for pair in pairs_of(examples)
        if allowed(pair.chosen, pair.rejected) and lines.tells_apart(pair)
    ]
    pairs = [
        pair
        for pair in found
        if pair.later.number > job.after and (options.similar or pair.kind != "similar_context")
    ]
    singles = _each_on_its_own(covered) if options.paired_in_kto else lone(covered, found)
    singles = [example for example in singles if allowed(example)]
    contents: dict[BatchFileName, Iterable[Line]] = {
        "dpo.jsonl": map(lines.dpo, pairs),
        "dpo-conversational.jsonl": map(lines.dpo_conversational, pairs),
        "dpo-openai.jsonl": map(lines.dpo_openai, pairs),
        "kto.jsonl": map(lines.kto, singles),
        "kto-conversational.jsonl": map(lines.kto_conversational, singles),
    }
    kinds, wanted = Counter(pair.kind for pair in pairs), sum(each.wanted for each in singles)
    used = [*singles, *(each for pair in pairs for each in (pair.chosen, pair.rejected))]
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        names = [name for name in contents if name in options.files or not options.files]
        manifest = BatchManifest(
            id=job.batch_id,
            made_at=job.time,
            scheduled=job.scheduled,
            options=options,
            answers=len(covered),
            edit_pairs=kinds["edit"],
            same_prompt_pairs=kinds["same_prompt"],
            similar_context_pairs=kinds["similar_context"],
            desirable=wanted,
            undesirable=len(singles) - wanted,
            withheld=sum(not allowed(example) for example in covered),
            oldest=min((example.time for example in used), default=job.time),
            files=tuple(_add(archive, name, contents[name]) for name in names),
        )
        archive.writestr(_entry(MANIFEST), manifest.model_dump_json(indent=2) + "\n")
    return manifest, content.getvalue()


def _each_on_its_own(examples: Iterable[Example]) -> list[Example]:
    """An edit is two outcomes: the new words were wanted, and the old were not."""
    return [
        each
        for example in last_answers(examples)
        for each in (
            [example, replace(example, edit=None, wanted=False)] if example.edit else [example]
        )
    ]


def _add(archive: ZipFile, name: str, lines: Iterable[Line]) -> BatchFile:
    digest, count = hashlib.sha256(), 0
    with archive.open(_entry(name), "w") as file:
        for line in lines:
            # In ASCII, so that no reader mistakes a Unicode separator for the end of the line.
            text = json.dumps(line).encode() + b"\n"
            file.write(text)
            digest.update(text)
            count += 1
    return BatchFile(name=name, lines=count, sha256=digest.hexdigest())


def _entry(name: str) -> ZipInfo:
    entry = ZipInfo(name)  # With no time of its own.
    entry.compress_type, entry.external_attr = ZIP_DEFLATED, 0o600 << 16
    return entry
