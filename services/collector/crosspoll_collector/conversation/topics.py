"""What the talk has been about lately."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from crosspoll_collector.conversation.phrases import phrases
from crosspoll_collector.conversation.sentences import REMEMBERED, sentences
from crosspoll_events.observations import Message

MOST_TOPICS = 5
MOST_MESSAGES = 40
MOST_SENTENCES = 6
ENOUGH = 4
"""One clear mention by a person, or several passing ones."""


def active_topics(messages: Sequence[Message]) -> tuple[str, ...]:
    """The weightiest first, and of equals the latest."""
    weights: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for message in reversed(messages[-MOST_MESSAGES:]):
        # An assistant says much that nobody asked about.
        voice = 1 if message.role == "assistant" else 2
        for text, weight in _mentions(message.text):
            weights[text.lower()] += voice * weight
            spellings.setdefault(text.lower(), text)

    topics: list[str] = []
    for key, weight in weights.most_common():
        if weight < ENOUGH or len(topics) == MOST_TOPICS:
            break
        if not any(_holds(topic, key) or _holds(key, topic) for topic in topics):
            fuller = (other for other in weights if _holds(other, key))
            topics.append(max(fuller, key=lambda other: (other != key, weights[other])))
    return tuple(spellings[topic] for topic in topics)


@lru_cache(REMEMBERED)
def _mentions(text: str) -> tuple[tuple[str, int], ...]:
    found = {
        phrase.text: weight
        for sentence in sentences(text)[:MOST_SENTENCES]
        for phrase in phrases(sentence)
        if (weight := phrase.weight + phrase.named + phrase.determined)
    }
    return tuple(found.items())


def _holds(longer: str, shorter: str) -> bool:
    return shorter in longer and f" {shorter} " in f" {longer} "
