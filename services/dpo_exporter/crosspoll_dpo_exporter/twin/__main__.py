"""The training process: a `Lesson` in, a `Report` out."""

import os
import signal
import sys
from threading import Thread

from crosspoll_common.errors import Problem
from crosspoll_common.failures import describe
from crosspoll_dpo_exporter.twin import prepare_process
from crosspoll_dpo_exporter.twin.lesson import Lesson, Report


def main() -> None:
    os.nice(19)  # Cards come first.
    reply = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # The libraries print.
    lesson = Lesson.model_validate_json(sys.stdin.buffer.readline())
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # So that temporary folders go.
    Thread(target=_end_with_the_service, daemon=True).start()
    prepare_process(lesson.threads)
    try:
        from crosspoll_dpo_exporter.twin.learning import learn

        report = learn(lesson)
    except Problem as problem:
        report = Report(problem=str(problem))
    except Exception as error:
        report = Report(problem=f"Training failed: {describe(error)}.")
    with reply:
        reply.write(report.model_dump_json())


def _end_with_the_service() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


main()
