"""Structured logs. They name users, events and places in the code, never anyone's text."""

import logging
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path

import structlog
from structlog.typing import EventDict

from crosspoll_common.failures import describe

FILE_BYTES = 5_000_000
FILES_KEPT = 3


def configure_logs(level: str, file: Path | None = None) -> None:
    """JSON lines on standard error; or in a rotating file, with warnings on standard error."""
    stamps: list[structlog.typing.Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        _without_exception_text,
    ]
    structlog.configure(
        processors=[*stamps, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=lambda *_: logging.getLogger("crosspoll"),
        wrapper_class=structlog.make_filtering_bound_logger(level),
    )

    def handler(target: logging.Handler, renderer: structlog.typing.Processor) -> logging.Handler:
        formatter = structlog.stdlib.ProcessorFormatter(renderer, foreign_pre_chain=stamps)
        target.setFormatter(formatter)
        return target

    console, as_json = logging.StreamHandler(sys.stderr), structlog.processors.JSONRenderer()
    if file:
        console.setLevel(logging.WARNING)
        rotating = _RotatingFile(file, maxBytes=FILE_BYTES, backupCount=FILES_KEPT)
        for_people = structlog.dev.ConsoleRenderer(colors=sys.stderr.isatty())
        handlers = [handler(rotating, as_json), handler(console, for_people)]
    else:
        handlers = [handler(console, as_json)]
    # Libraries log URLs and payloads below WARNING.
    logging.basicConfig(level=logging.WARNING, handlers=handlers, force=True)
    logging.getLogger("crosspoll").setLevel(level.upper())


class _RotatingFile(RotatingFileHandler):
    def shouldRollover(self, record: logging.LogRecord) -> bool:  # noqa: N802
        """A line may pass the limit. Finding out beforehand would mean rendering each twice."""
        return self.stream is not None and self.stream.tell() >= self.maxBytes


def _without_exception_text(_logger: object, _method: str, entry: EventDict) -> EventDict:
    match entry.pop("exc_info", None):
        case (_, BaseException() as error, _) | (BaseException() as error):
            entry["error"] = describe(error)
    return entry
