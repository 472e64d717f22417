import io
import json
from zipfile import ZipFile

from crosspoll_dpo_exporter.batches import batch_of
from crosspoll_dpo_exporter.batching import Batching
from crosspoll_dpo_exporter.examples import Part, example_of
from crosspoll_events.feedback import FeedbackRecorded
from crosspoll_events.refinement import BatchOptions, CardPrompt
from crosspoll_events.training import HeldOutScore, TwinTrained
from tests.support.predictions import NOON, noon_plus, suggestion

OUTCOMES = {"accept": ("accepted", "wanted"), "dismiss": ("rejected", "unwanted")}


def feedback(name, answer="accept", card=None, **fields):
    """An `answer` that is neither accept nor dismiss is an edit's text."""
    outcome, evidence = OUTCOMES.get(answer, ("modified", "wanted"))
    defaults = {
        "card_id": name,
        "prediction": card or suggestion(name),
        "outcome": outcome,
        "evidence": evidence,
        "modification": None if answer in OUTCOMES else answer,
        "interaction_depth": 2,
    }
    return FeedbackRecorded(**defaults | fields)


def prompt(key, now="Mon 09:00", doing=None, **fields):
    context = json.dumps({"context": {"now": now, "place": doing or f"place{key}"}})
    return CardPrompt(key=key, instructions="Answer in JSON.", context=context, **fields)


def example(number, answer="accept", told=None, days=0, card=None, local_only=None):
    name = str(number)
    alone = prompt(name, doing="".join(chr(97 + int(digit)) for digit in f"{number:03}"))
    part = Part(number, noon_plus(days=days), feedback(name, answer, card), told or alone)
    return example_of([part], local_only or {})


def written(examples, after=0, **options):
    """The manifest, and each file's lines."""
    job = Batching(
        batch_id="b",
        time=NOON,
        scheduled=True,
        after=after,
        through=0,
        options=BatchOptions(**options),
    )
    manifest, content = batch_of(job, examples)
    archive = ZipFile(io.BytesIO(content))
    return manifest, {
        file.name: [json.loads(line) for line in archive.read(file.name).splitlines()]
        for file in manifest.files
    }


def trained(run_id, adapter="a" * 64, margins=((-1, 1),) * 8, **fields):
    scores = tuple(
        HeldOutScore(pair_id=str(n), current=old, candidate=new)
        for n, (old, new) in enumerate(margins)
    )
    defaults = {"base_model": "small", "pairs": 12, "trained_through": 12, "held_out": scores}
    trials = {"answers_tried": 3, "answers_valid": 3}
    return TwinTrained(run_id=run_id, adapter=adapter, **defaults | trials | fields)
