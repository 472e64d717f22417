"""Answers with no hosted model, through a running stack, on XQuAD (Artetxe et al. 2019)."""

import json
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.stack import Stack

MOST_WORDS = 60


def read(file):
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


def articles_in(data):
    paragraphs = defaultdict(list)
    for passage in read(data / "research/xquad_passages.jsonl"):
        paragraphs[passage["title"]].append(passage["text"])
    return {
        title: "\n\n".join([f"# {title.replace('_', ' ')}", *paragraphs[title]])
        for title in sorted(paragraphs)
    }


def add(stack, folder, articles):
    folder.mkdir()
    for number, text in enumerate(articles):
        (folder / f"{number}.md").write_text(text, "utf-8")
    stack.run("knowledge", "add", folder)


def holds_the_answer(summary, question):
    is_there = any(answer.casefold() in summary.casefold() for answer in question["answers"])
    return is_there and len(summary.split()) <= MOST_WORDS


def meets(measure, outcomes, target):
    share = sum(outcomes) / max(len(outcomes), 1)
    print(f"  {measure}: {share:.1%} of {len(outcomes)} (target {target:.0%})", flush=True)
    return share >= target


def run(data, every=1):
    """Constants were chosen on every other article. Only the rest are asked about."""
    articles = articles_in(data)
    development, held_out = list(articles)[::2], list(articles)[1::2]
    questions = [
        question
        for question in read(data / "research/xquad_questions.jsonl")
        if question["passage_id"].partition("#")[0] in held_out
    ][::every]
    print(f"XQuAD (Artetxe et al. 2019): {len(held_out)} held-out articles of {len(articles)}")
    with TemporaryDirectory() as scratch, Stack(Path(scratch, "data")) as stack:
        client = stack.client()
        add(stack, Path(scratch, "others"), [articles[title] for title in development])
        before = [client.ask(question["question"]).answer for question in questions]
        silent = meets(
            "no sources before its article is added", [not a.sources for a in before], 0.9
        )
        add(stack, Path(scratch, "asked"), [articles[title] for title in held_out])
        after = [client.ask(question["question"]).answer for question in questions]
    held = [holds_the_answer(a.summary, q) for a, q in zip(after, questions, strict=True)]
    by_title = {title.replace("_", " "): text for title, text in articles.items()}
    verbatim = [s.quote in by_title[s.title] for a in before + after for s in a.sources]
    answered = meets(f"a summary of at most {MOST_WORDS} words holds the answer", held, 0.85)
    return all([silent, answered, meets("quotes found verbatim in their source", verbatim, 1)])
