"""Models that read two texts together: the reranker, and the judge of entailment."""

from collections.abc import Sequence
from typing import Any

from crosspoll_events.evidence import Entailment

Pair = tuple[str, str]

MOST_TOKENS = 512


class PairModel:
    def __init__(self, name: str, local_files_only: bool = False) -> None:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        self._network = AutoModelForSequenceClassification.from_pretrained(
            name, local_files_only=local_files_only
        )
        _compute_in_full_precision(self._network)
        self._tokenizer = AutoTokenizer.from_pretrained(name, local_files_only=local_files_only)

    def _logits(self, pairs: Sequence[Pair]) -> Any:
        import torch

        firsts, seconds = map(list, zip(*pairs, strict=True))
        longest = min(self._tokenizer.model_max_length, MOST_TOKENS)
        tokens = self._tokenizer(
            firsts, seconds, padding=True, truncation=True, max_length=longest, return_tensors="pt"
        )
        with torch.inference_mode():
            return self._network(**tokens).logits


def _compute_in_full_precision(network: Any) -> None:
    """Few CPUs are quick in half precision. The table of words, only looked up, can stay."""
    words = network.get_input_embeddings()
    table, words.weight.data = words.weight.data, words.weight.data[:0]
    network.float()
    words.weight.data = table
    words.register_forward_hook(lambda _module, _tokens, vectors: vectors.float())


class Ranker(PairModel):
    def rank(self, pairs: Sequence[Pair]) -> list[float]:
        return [float(score) for score in self._logits(pairs)[:, -1].sigmoid()]


class Judge(PairModel):
    def __init__(self, name: str, local_files_only: bool = False) -> None:
        super().__init__(name, local_files_only)
        # Models differ in the order of their labels, and some have none for a contradiction.
        self._labels = {label.lower(): at for at, label in self._network.config.id2label.items()}
        if "entailment" not in self._labels:
            raise LookupError(f"{name} has no label named entailment")

    def judge(self, pairs: Sequence[Pair]) -> list[Entailment]:
        entails, contradicts = self._labels["entailment"], self._labels.get("contradiction")
        return [
            Entailment(
                entails=row[entails], contradicts=0 if contradicts is None else row[contradicts]
            )
            for row in self._logits(pairs).softmax(-1).tolist()
        ]
