"""Rewrites the priors. Run it after changing a signal or a simulated person."""

from pathlib import Path
from textwrap import fill

import torch

from crosspoll_predictor.routines import priors
from crosspoll_predictor.routines.prior import Prior
from tools.routines.examples import Choice, Hours, examples
from tools.routines.fitting import fit_next_action, fit_within_hour
from tools.routines.people import person

PEOPLE = 3000


def main() -> None:
    torch.set_num_threads(1)
    choices: list[Choice] = []
    hours: list[Hours] = []
    for seed in range(PEOPLE):
        their_choices, their_hours = examples(person(seed), seed)
        choices += their_choices
        hours += their_hours
    write("next_action", fit_next_action(choices))
    write("within_hour", fit_within_hour(hours))


def write(name: str, prior: Prior) -> None:
    rows = "\n".join(
        fill(
            f"{label}: {' '.join(f'{number:.3f}' for number in row)};", 100, subsequent_indent="  "
        )
        for label, row in prior.rows()
    )
    heading = '"""Written by `python -m tools.routines`, from simulated people. Do not edit."""'
    path = Path(priors.__file__).with_name(f"{name}.py")
    path.write_text(f'{heading}\n\nTABLE = """\n{rows}\n"""\n')
    print(f"Wrote {path}")


if __name__ == "__main__":
    main()
