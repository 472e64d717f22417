"""The check that a quote supports its sentence, on Climate-FEVER (Diggelmann et al. 2020)."""

import asyncio
import json
import zlib
from itertools import compress

from crosspoll_analyst.grounding.excerpts import Excerpt
from crosspoll_analyst.grounding.judges import Judge
from crosspoll_analyst.grounding.support import check_support
from crosspoll_analyst.grounding.words import overlap
from crosspoll_common.config import Config
from crosspoll_events.evidence import Evidence, Inference
from crosspoll_knowledge.local import Models
from tests.eval.rewordings import FAITHFUL, REWORDINGS

PRECISION, RECALL = 0.8, 0.15
OVERLAP = 0.6


def is_held_out(claim):
    """The check's constants were chosen on the other half."""
    return zlib.crc32(claim["id"].encode()) % 2 == 1


def excerpt(title, text):
    return Excerpt(Evidence(kind="web", title=title, text=text), 0, 0, len(text))


def quoted(sentence):
    return excerpt(sentence["id"].rpartition(":")[0], sentence["text"])


async def verdicts(pairs, models):
    """Whether each method says "supported", for each claim and excerpt."""
    judge = Judge(models)
    findings = await check_support(pairs, judge)
    plain = await judge.entail([Inference(premise=e.quote, hypothesis=c) for c, e in pairs])
    assert plain is not None, "The entailment model could not be loaded."
    return {
        f"word overlap of {OVERLAP:.0%}": [overlap(c, e.quote) >= OVERLAP for c, e in pairs],
        "the NLI model's likeliest label": [
            e.entails > max(e.contradicts, 1 - e.entails - e.contradicts) for e in plain
        ],
        "crosspoll": [finding.verdict == "supported" for finding in findings],
    }


def report(claims, models):
    pairs = [(claim["claim"], quoted(one)) for claim in claims for one in claim["evidence"]]
    labels = [one["label"] for claim in claims for one in claim["evidence"]]
    print(f"Climate-FEVER (Diggelmann et al. 2020): {len(pairs)} pairs of claim and sentence")
    scores = {}
    for method, passed in asyncio.run(verdicts(pairs, models)).items():
        truths = [label for label, is_passed in zip(labels, passed, strict=True) if is_passed]
        right = truths.count("SUPPORTS")
        scores[method] = right / max(len(truths), 1), right / labels.count("SUPPORTS")
        print(
            f"  {method:32} right {scores[method][0]:.1%} of {len(truths)},"
            f" recall {scores[method][1]:.1%}, refuted yet passed {truths.count('REFUTES')}"
        )
    print(f"  target: right {PRECISION:.0%}, at recall {RECALL:.0%}")
    precision, recall = scores["crosspoll"]
    return precision >= PRECISION and recall >= RECALL


def report_rewordings(models):
    """Climate-FEVER's claims were not written from their evidence, as a draft's sentences are."""
    pairs = [(c, excerpt("News", quote)) for quote, by in REWORDINGS.items() for c in by.values()]
    kinds = [kind for by in REWORDINGS.values() for kind in by]
    print(f"Invented rewordings, model-labelled: {len(pairs)} pairs of sentence and quote")
    for method, passed in asyncio.run(verdicts(pairs, models)).items():
        kept = list(compress(kinds, passed))
        wrongly = sorted(kind for kind in kept if kind != FAITHFUL)
        print(
            f"  {method:32} faithful kept {kept.count(FAITHFUL)} of {kinds.count(FAITHFUL)},"
            f" unfaithful kept {len(wrongly)} of {len(kinds) - kinds.count(FAITHFUL)}",
            *dict.fromkeys(wrongly),
        )


def run(data):
    models = Models(Config())
    report_rewordings(models)
    lines = (data / "research/climate_fever.jsonl").read_text("utf-8").splitlines()
    return report(list(filter(is_held_out, map(json.loads, lines))), models)
