"""The finance pack's reading of text, on public data, beside simple baselines.

Each set is halved by a checksum of its texts, and scored on the odd half. No model is trained on
any of them, but the word lists and rules were written with these sets at hand, so neither half
counts as held out.
"""

import asyncio
import csv
import json
import re
import zlib
from collections import Counter
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, precision_recall_fscore_support
from sklearn.pipeline import make_pipeline

from crosspoll_common.config import Config
from crosspoll_domain_pack.described import DESCRIPTIONS, DescribedPack
from crosspoll_domain_pack.finance.companies import Directory
from crosspoll_domain_pack.finance.listing import parse_companies
from crosspoll_domain_pack.finance.stance import StanceReader, stance_of
from crosspoll_domain_pack.vetting import tidy
from crosspoll_knowledge.local import Models

STANCE_TARGET = 0.75
SENTFIN, FINENTITY = "SEntFiN (Sinha et al. 2022)", "FinEntity (Tang et al. 2023)"
UP = re.compile(r"(?i)\b(up|ris|rose|gain|jump|surg|rall|high|strong|beat|buy|grow|positive)")
DOWN = re.compile(r"(?i)\b(down|fall|fell|drop|slip|declin|plung|low|weak|miss|sell|loss|negative)")
SCAM_WORDS = re.compile(r"(?i)\b(free|win|won|prize|claim|urgent|guaranteed)\b")
RUMOUR_WORDS = re.compile(r"(?i)\b(rumou?rs?|reportedly|unconfirmed|allegedly|breaking)\b")
CODE = re.compile(r" ?<[^<> ]+>")
AMERICAN_CODE = re.compile(r"<([A-Z]+)\.[NO]>")


def run(data: Path) -> bool:
    """Prints the figures, and says whether every target was met."""
    paragraphs = _lines(data / "finance/finentity.jsonl", "text")
    headlines = _lines(data / "finance/sentfin_headlines.jsonl", "title")
    reader = StanceReader(Models(Config()))
    print("These sets were seen while the rules were written. Expect less of other text.")
    with asyncio.Runner() as runner:
        verdicts = [
            _stance(title, own, other, lambda texts: runner.run(reader.read(texts)))
            for title, own, other in (
                (SENTFIN, headlines, paragraphs),
                (FINENTITY, paragraphs, headlines),
            )
        ]
    messages = [(row["text"], row["label"] == "spam") for row in _rows(data / "text/sms_spam.csv")]
    tweets = _rows(data / "text/rumours_twitter15_16.csv")
    _tickers(data, _half(paragraphs, 1), [text for text, spam in _half(messages, 1) if not spam])
    _detector("scam", "SMS spam (Almeida et al. 2011), not investment scams", messages, SCAM_WORDS)
    _detector(
        "rumour",
        "tweets (Ma, Gao and Wong 2017), labelled by their story and not their wording",
        [(row["text"], row["label"] != "non-rumor") for row in tweets],
        RUMOUR_WORDS,
    )
    return all(verdicts)


def _stance(title, own, other, read):
    scored = _half(own, 1)
    texts, truth = zip(*_agreed(scored), strict=True)
    said = [stance.label for stance in read([text for text, _ in scored])]
    labels = {text: label for (text, _), label in zip(scored, said, strict=True)}
    guesses = {
        "crosspoll": [labels[text] for text in texts],
        "  without the embedding model": [stance_of(text).label for text in texts],
        "majority": [Counter(truth).most_common(1)[0][0]] * len(texts),
        "keywords": [_by_keywords(text) for text in texts],
        "TF-IDF, trained on the other set": _tf_idf(_agreed(other)).predict(texts),
        "TF-IDF, trained on the even half": _tf_idf(_agreed(_half(own, 0))).predict(texts),
    }
    scores = {name: f1_score(truth, each, average="weighted") for name, each in guesses.items()}
    print(f"\nStance, weighted F1: {title}, {len(texts)} texts whose entities share one label")
    is_met = scores["crosspoll"] >= STANCE_TARGET
    for name, score in scores.items():
        verdict = f"  target ≥ {STANCE_TARGET}: {'met' if is_met else 'MISSED'}"
        print(f"  {name:36}{score:.3f}{verdict if name == 'crosspoll' else ''}")
    pairs = [(each["sentiment"], labels[text]) for text, entities in scored for each in entities]
    by_entity = f1_score(*zip(*pairs, strict=True), average="weighted")
    print(f"  {'crosspoll, for every entity':36}{by_entity:.3f}  one label a text, mixed ones too")
    return is_met


def _tickers(data, paragraphs, chat):
    """The news agency's own codes are the labels, and are hidden from the text."""
    listed = parse_companies((data / "finance/sec_tickers.csv").read_bytes())
    symbols = {company.ticker for company in listed}
    print(f"\nTickers from names alone: {FINENTITY}, and the SEC's list")
    print(f"  {'':36}codes found   finds that are labelled entities   chat messages with one")

    def capitals(text):
        words = re.finditer(r"\b[A-Z]{1,5}\b", text)
        return [(*word.span(), word[0]) for word in words if word[0] in symbols]

    for name, find in (
        ("crosspoll, with the list", Directory(listed).mentions),
        ("crosspoll, without one", Directory().mentions),
        ("any listed word in capitals", capitals),
    ):
        recalled, labelled = [], []
        for text, entities in paragraphs:
            found = find(bare := tidy(CODE.sub("", text)))
            codes = set(AMERICAN_CODE.findall(text)) & symbols
            recalled += [code in {each[2] for each in found} for code in codes]
            names = [entity["name"].lower() for entity in entities]
            written = (bare[each[0] : each[1]].lower() for each in found)
            labelled += [any(f" {w} " in f" {n} " or n in w for n in names) for w in written]
        alarms = [bool(find(text)) for text in chat]
        print(f"  {name:36}{_share(recalled):14}{_share(labelled):35}{_share(alarms)}")


def _detector(kind, title, rows, keywords):
    pack = DescribedPack(DESCRIPTIONS / "finance.yaml")
    texts, truth = zip(*_half(rows, 1), strict=True)
    print(f"\nThe {kind} detector: {len(texts)} {title}\n  {'':36}precision  recall  F1")
    for name, guesses in {
        "crosspoll": [pack.suspicion(kind, text).is_flagged for text in texts],
        "flag everything": [True] * len(texts),
        "keywords": [bool(keywords.search(text)) for text in texts],
        "TF-IDF, trained on the even half": _tf_idf(_half(rows, 0)).predict(texts),
    }.items():
        precision, recall, f1, _ = precision_recall_fscore_support(
            truth, guesses, average="binary", zero_division=0
        )
        print(f"  {name:36}{precision:<11.2f}{recall:<8.2f}{f1:.2f}")


def _by_keywords(text):
    lead = len(UP.findall(text)) - len(DOWN.findall(text))
    return "positive" if lead > 0 else "negative" if lead < 0 else "neutral"


def _tf_idf(rows):
    model = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        LogisticRegression(C=10, class_weight="balanced", max_iter=1000),
    )
    return model.fit(*zip(*rows, strict=True))


def _half(rows, parity):
    return [row for row in rows if zlib.crc32(row[0].encode()) % 2 == parity]


def _agreed(rows):
    labelled = ((text, {each["sentiment"] for each in entities}) for text, entities in rows)
    return [(text, labels.pop()) for text, labels in labelled if len(labels) == 1]


def _share(outcomes):
    return f"{sum(outcomes) / len(outcomes):.1%} of {len(outcomes)}"


def _lines(path, key):
    rows = map(json.loads, path.read_text("utf-8").rstrip("\n").split("\n"))
    return [(row[key], row["entities"]) for row in rows]


def _rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
