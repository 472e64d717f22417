"""What the service and the training process say to each other: a line of JSON each."""

from typing import Any

from pydantic import BaseModel, ConfigDict

from crosspoll_events.training import HeldOutScore


class _Message(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")


class Adapter(_Message):
    base_model: str
    weights: bytes
    """A ZIP of PEFT's files."""


class Lesson(_Message):
    base_model: str
    epochs: int
    threads: int
    most: int
    """How many predictions the predictor asks for."""
    training: list[dict[str, Any]]
    """In TRL's conversational form."""
    held_out: list[dict[str, Any]]
    current: Adapter | None


class Report(_Message):
    problem: str = ""
    weights: bytes = b""
    scores: tuple[HeldOutScore, ...] = ()
    answers_tried: int = 0
    answers_valid: int = 0
