"""Training and serving a twin. `learning` and `model` need the `train` extra; the rest do not."""

import os
from importlib.util import find_spec

from crosspoll_common.errors import Problem

EXTRA = ("datasets", "llguidance", "peft", "trl")


def require_extra(where: str) -> None:
    if not all(map(find_spec, EXTRA)):
        raise Problem(
            f"This needs the `train` extra, which is not installed {where}. In crosspoll's folder, "
            "run `make install-train`; or build the image with `--build-arg EXTRAS=[train]`."
        )


def prepare_process(threads: int) -> None:
    """Call it before torch is imported."""
    os.environ.update(
        OMP_NUM_THREADS=str(threads),
        MKL_NUM_THREADS=str(threads),
        TOKENIZERS_PARALLELISM="false",
        HF_HUB_DISABLE_TELEMETRY="1",  # TRL would report each run to Hugging Face.
        TRANSFORMERS_VERBOSITY="error",
    )
