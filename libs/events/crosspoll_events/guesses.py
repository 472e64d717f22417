"""What a model must answer, and which of its predictions are valid."""

from functools import cache
from typing import Literal

from pydantic import BaseModel, Field, create_model

from crosspoll_events.briefing import LINK
from crosspoll_events.predictions import Category, Urgency
from crosspoll_events.text import printable_line
from crosspoll_events.twin import InferenceRequested, Suggestion

LONGEST = 300


class Guess(BaseModel):
    prediction: str = Field(json_schema_extra={"maxLength": LONGEST})
    action_type: Literal["notify", "prepare", "suggest"]
    action: str = Field(json_schema_extra={"maxLength": LONGEST})
    reasoning: str = Field(json_schema_extra={"maxLength": LONGEST})
    confidence: float
    urgency: Urgency
    category: Category
    about: str = Field(default_factory=str, json_schema_extra={"maxLength": 8})


class Guesses(BaseModel):
    predictions: list[Guess]


@cache
def guesses_up_to(most: int) -> type[Guesses]:
    """A server that enforces the schema's limits keeps a small model from running on.

    They are not checked on reading, where one guess too long or too many would spoil the rest.
    """
    limits = Field(json_schema_extra={"minItems": 1, "maxItems": most})
    return create_model("Guesses", __base__=Guesses, predictions=(list[Guess], limits))


def validated(answer: Guesses, request: InferenceRequested) -> tuple[list[Suggestion], list[str]]:
    """The valid suggestions, and why each other one is not."""
    valid: list[Suggestion] = []
    faults = []
    for guess in answer.predictions:
        text, action, reasoning = map(
            printable_line, (guess.prediction, guess.action, guess.reasoning)
        )
        if not text or max(map(len, (text, action, reasoning))) > LONGEST:
            faults.append("blank or too long")
        elif not 0 <= guess.confidence <= 1:
            faults.append("its confidence is no probability")
        elif LINK.search(f"{text} {action} {reasoning}"):  # It was shown none, so this is a lure.
            faults.append("it holds a link")
        elif any(text.casefold() == earlier.text.casefold() for earlier in valid):
            faults.append("a repeat")
        elif len(valid) == request.most:
            faults.append("one too many")
        else:
            suggestion = Suggestion(
                text=text,
                action_type=guess.action_type,
                action=action or text,
                reasoning=reasoning,
                confidence=guess.confidence,
                urgency=guess.urgency,
                category=guess.category,
                about=guess.about if guess.about in request.subjects else "",
            )
            valid.append(suggestion)
    return valid, faults[:10]
