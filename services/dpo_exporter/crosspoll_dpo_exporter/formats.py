"""A line of each file. All lines of a file have the same keys and types, as Arrow requires."""

from dataclasses import dataclass
from textwrap import shorten
from typing import Any

from crosspoll_dpo_exporter.examples import Example
from crosspoll_dpo_exporter.pairing import Pair
from crosspoll_events.briefing import LINK
from crosspoll_events.guesses import LONGEST, Guess, Guesses
from crosspoll_events.refinement import BatchOptions
from crosspoll_events.text import printable_line

ASK = "From this person's situation, say in one short card what they most likely need right now."
# A fact's card is certain. A twin that learned that would take all its guesses past the gate.
MOST_CONFIDENCE = 0.8

Line = dict[str, Any]
Messages = list[dict[str, str]]


@dataclass(frozen=True)
class Lines:
    options: BatchOptions

    def tells_apart(self, pair: Pair) -> bool:
        """The twin's form loses an edit that changed only a link, or the end of a long card."""
        chosen, rejected = self._answers(pair)
        return chosen != rejected

    def dpo(self, pair: Pair) -> Line:
        chosen, rejected = self._answers(pair)
        return {
            "prompt": self._text(pair.chosen),
            "chosen": chosen,
            "rejected": rejected,
            "metadata": _of_pair(pair),
        }

    def dpo_conversational(self, pair: Pair) -> Line:
        chosen, rejected = map(_said, self._answers(pair))
        return {
            "prompt": self._messages(pair.chosen),
            "chosen": chosen,
            "rejected": rejected,
            "metadata": _of_pair(pair),
        }

    def dpo_openai(self, pair: Pair) -> Line:
        """The format has no place for metadata."""
        chosen, rejected = map(_said, self._answers(pair))
        return {
            "input": {"messages": self._messages(pair.chosen)},
            "preferred_output": chosen,
            "non_preferred_output": rejected,
        }

    def kto(self, example: Example) -> Line:
        return {
            "prompt": self._text(example),
            "completion": self._answer(example, example.words, example),
            "label": example.wanted,
            "metadata": {"id": example.card_id, **_of_example(example)},
        }

    def kto_conversational(self, example: Example) -> Line:
        line = self.kto(example)
        return line | {"prompt": self._messages(example), "completion": _said(line["completion"])}

    def _text(self, example: Example) -> str:
        # It ends a line, so that no token spans the prompt and the answer.
        system, user = (message["content"] for message in self._messages(example))
        return f"{system}\n\nContext: {user}\n\nAnswer:\n"

    def _messages(self, example: Example) -> Messages:
        prompt, options = example.prompt, self.options
        context = prompt.context if options.with_local_only else example.shareable_context
        assert context, "an example that cannot be shared is withheld before now"
        return [
            {"role": "system", "content": prompt.instructions if options.twin_form else ASK},
            {"role": "user", "content": context},
        ]

    def _answers(self, pair: Pair) -> tuple[str, str]:
        chosen, rejected = pair.texts
        return (
            self._answer(pair.chosen, chosen, pair.chosen),
            self._answer(pair.rejected, rejected, pair.chosen),
        )

    def _answer(self, example: Example, words: str, asked: Example) -> str:
        if not self.options.twin_form:
            return words
        card, (text, reasoning) = example.lead, map(_usable, (words, example.lead.reasoning))
        payload = card.action.payload
        action = payload.get("query") or payload.get("suggestion") or payload.get("message")
        guess = Guess(
            prediction=text,
            action_type="suggest" if card.action.type == "execute" else card.action.type,
            action=_usable(str(action)) if action and action != card.prediction else text,
            reasoning=reasoning,
            # The same on both sides of a pair, or a model could tell them apart by this alone.
            confidence=round(min(asked.lead.confidence, MOST_CONFIDENCE), 2),
            urgency=card.urgency,
            category=card.category,
            about=example.prompt.about if example.prompt.key == asked.prompt.key else "",
        )
        return Guesses(predictions=[guess]).model_dump_json()


def _usable(text: str) -> str:
    """The predictor discards an answer that is long, or holds a link."""
    return shorten(LINK.sub(" ", printable_line(text)), LONGEST, placeholder="…") or "…"


def _said(text: str) -> Messages:
    return [{"role": "assistant", "content": text}]


def _of_pair(pair: Pair) -> Line:
    delta = pair.chosen.lead.confidence - pair.rejected.lead.confidence
    return {
        "id": pair.id,
        "kind": pair.kind,
        "similar_context": pair.kind == "similar_context",
        "confidence_delta": float(round(delta, 3)),
        **_of_example(pair.chosen),
        "answered_at": pair.later.time.isoformat(timespec="seconds"),
    }


def _of_example(example: Example) -> Line:
    return {
        "category": example.lead.category,
        "rule": example.lead.rule,
        "answered_at": example.time.isoformat(timespec="seconds"),
    }
