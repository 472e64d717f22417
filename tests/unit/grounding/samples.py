"""Invented sources, and stand-ins for the local models where a rule is under test."""

from crosspoll_analyst.grounding import conclude
from crosspoll_common.errors import Problem
from crosspoll_events.answers import DraftSentence
from crosspoll_events.cases import AnswerDrafted
from crosspoll_events.evidence import Entailment, Evidence


def page(text, site="example.com", title="News", relevance=0.9, **more):
    where = {"url": f"https://{site}/a", "publisher": site}
    return Evidence(kind="web", title=title, text=text, relevance=relevance, **where, **more)


def note(text, title="Notes", kind="document", **more):
    return Evidence(kind=kind, title=title, text=text, document_id=title, **more)


def draft(*items):
    sentences = (DraftSentence(text=text, quote=quote, evidence=n) for text, quote, n in items)
    return AnswerDrafted(case_id="c", model="some-model", sentences=tuple(sentences))


async def checked(claim, source, models, quote=None):
    evidence = page(source) if isinstance(source, str) else source
    written = draft((claim, evidence.text if quote is None else quote, 0))
    return await conclude("What happened?", [evidence], written, models)


class Credulous:
    """Finds everything relevant and entailed, so whatever is refused is refused by a rule."""

    def __init__(self):
        self.ranked = 0

    async def rank(self, query, texts):
        self.ranked += len(texts)
        return [0.9] * len(texts)

    async def entail(self, inferences):
        return [Entailment(entails=0.99, contradicts=0)] * len(inferences)


class Unreachable:
    async def rank(self, *_):
        raise Problem("The knowledge service did not answer. Is it running?")

    entail = embed = rank
