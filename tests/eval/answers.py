"""Answers with no hosted model, through a running stack, on XQuAD (Artetxe et al. 2019)."""

import asyncio
import json
import random
import re
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from crosspoll_common.config import Config
from crosspoll_common.prose import sentences
from crosspoll_knowledge.local import Models
from tests.support.stack import Stack

MOST_WORDS = 60
RERANKED = 20
REPORT_EVERY = 25
MARK = re.compile(r"\[\d+\]")

ANSWERED = f"a summary of at most {MOST_WORDS} words holds the answer"
VERBATIM = "quotes found verbatim in their source"
SILENT = "no sources when its article was not added"
TARGETS = {ANSWERED: 0.85, VERBATIM: 1, SILENT: 0.9}


class Baselines:
    """Simple methods with the same models, over the sentences of all the articles."""

    def __init__(self, articles):
        self._models = Models(Config())
        self._meanings = {}
        for found in map(sentences, articles):
            self._meanings.update(zip(found, asyncio.run(self._models.embed(found)), strict=True))

    async def summaries(self, question):
        [asked] = await self._models.embed([question])
        near = sorted(self._meanings, key=lambda s: -asked.cosine(self._meanings[s]))[:RERANKED]
        scores = await self._models.rank(question, near)
        best = [sentence for _, sentence in sorted(zip(scores, near, strict=True), reverse=True)]
        return {
            "the nearest sentence": cut(near[:1]),
            "the best sentence, reranked": cut(best[:1]),
            f"reranked sentences, up to {MOST_WORDS} words": cut(best),
        }


def cut(texts):
    return " ".join(" ".join(texts).split()[:MOST_WORDS])


def read(file):
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


def articles_in(data):
    paragraphs = defaultdict(list)
    for passage in read(data / "research/xquad_passages.jsonl"):
        paragraphs[title_of(passage["id"])].append(passage["text"])
    return {title: "\n\n".join([f"# {title}", *paragraphs[title]]) for title in sorted(paragraphs)}


def title_of(passage_id):
    return passage_id.partition("#")[0].replace("_", " ")


def person_with(stack, name, articles):
    with stack.client() as owner:
        client = stack.client(owner.add_user(name).token)
    for number, text in enumerate(articles):
        client.add_document(f"file:///{number}.md", text.encode())
    return client


def holds_the_answer(summary, question):
    """As whole words, so that neither "network" holds "two" nor the mark "[1]" holds "1"."""
    said = MARK.sub("", summary)
    patterns = (rf"(?<!\w){re.escape(answer)}(?!\w)" for answer in question["answers"])
    is_there = any(re.search(pattern, said, re.IGNORECASE) for pattern in patterns)
    return is_there and len(summary.split()) <= MOST_WORDS


def share(outcomes):
    return sum(outcomes) / max(len(outcomes), 1)


def report(outcomes):
    for measure, found in outcomes.items():
        target = f" (target {TARGETS[measure]:.0%})" if measure in TARGETS else ""
        print(f"  {measure}: {share(found):.1%} of {len(found)}{target}", flush=True)


async def replies_to(question, people, baselines):
    """At once, so that the baselines' models work while the stack's do."""
    asks = (asyncio.to_thread(person.ask, question) for person in people)
    *cases, simple = await asyncio.gather(*asks, baselines.summaries(question))
    return *(case.answer for case in cases), simple


def run(data):
    """Constants were chosen on every other article. Only the rest are asked about."""
    articles = articles_in(data)
    development, held_out = list(articles)[::2], list(articles)[1::2]
    everything = read(data / "research/xquad_questions.jsonl")
    questions = [one for one in everything if title_of(one["passage_id"]) in held_out]
    random.Random(0).shuffle(questions)  # So that each figure on the way is of a fair sample.
    print(f"XQuAD (Artetxe et al. 2019): {len(held_out)} held-out articles of {len(articles)}")
    outcomes = defaultdict(list)
    with (
        TemporaryDirectory() as scratch,
        Stack(Path(scratch, "data")) as stack,
        person_with(stack, "informed", articles.values()) as informed,
        person_with(stack, "uninformed", [articles[title] for title in development]) as uninformed,
    ):
        baselines = Baselines(articles.values())
        for done, question in enumerate(questions, 1):
            asking = replies_to(question["question"], (informed, uninformed), baselines)
            answer, guess, simple = asyncio.run(asking)
            outcomes[ANSWERED].append(holds_the_answer(answer.summary, question))
            outcomes[VERBATIM] += [
                s.quote in articles[s.title] for s in (*answer.sources, *guess.sources)
            ]
            outcomes[SILENT].append(not guess.sources)
            for method, summary in simple.items():
                outcomes[f"baseline, {method}"].append(holds_the_answer(summary, question))
            if done % REPORT_EVERY == 0 or done == len(questions):
                print(f"After {done} of {len(questions)} questions")
                report(outcomes)
    return all(share(outcomes[measure]) >= target for measure, target in TARGETS.items())
