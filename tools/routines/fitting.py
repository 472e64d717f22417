"""Fitting a prior's small network by gradient descent."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from crosspoll_predictor.routines.prior import Prior
from crosspoll_predictor.routines.units import Floats
from tools.routines.examples import Choice, Hours

HIDDEN = 48
Score = Callable[[Tensor], Tensor]


def fit_next_action(choices: Sequence[Choice]) -> Prior:
    values = np.concatenate([choice.signals.values for choice in choices], dtype=np.float32)
    sizes = torch.tensor([len(choice.signals.values) for choice in choices])
    starts = sizes.cumsum(0) - sizes
    chosen = starts + torch.tensor([choice.chosen for choice in choices])

    def loss(score: Score, batch: Tensor) -> Tensor:
        owner = torch.arange(len(batch)).repeat_interleave(sizes[batch])
        offsets = sizes[batch].cumsum(0) - sizes[batch]
        scores = score(torch.arange(len(owner)) + (starts[batch] - offsets)[owner])
        totals = torch.zeros(len(batch)).index_add(0, owner, scores.exp())
        return (totals.log() - scores[chosen[batch] - starts[batch] + offsets]).mean()

    return _fit(choices[0].signals.names, values, loss, len(choices), batch_size=256)


def fit_within_hour(hours: Sequence[Hours]) -> Prior:
    values = np.concatenate([each.signals.values for each in hours], dtype=np.float32)
    started = torch.tensor(np.concatenate([each.started for each in hours]), dtype=torch.float32)
    weights = torch.tensor(np.concatenate([each.weights for each in hours]), dtype=torch.float32)

    def loss(score: Score, batch: Tensor) -> Tensor:
        return functional.binary_cross_entropy_with_logits(
            score(batch), started[batch], weights[batch]
        )

    return _fit(hours[0].signals.names, values, loss, len(values), batch_size=1024)


def _fit(
    names: tuple[str, ...],
    values: Floats,
    loss: Callable[[Score, Tensor], Tensor],
    examples: int,
    *,
    batch_size: int,
    epochs: int = 10,
) -> Prior:
    torch.manual_seed(0)
    centre, scale = values.mean(0, dtype=float), values.std(0, dtype=float) + 0.05
    inputs = torch.from_numpy((values - centre.astype("f4")) / scale.astype("f4"))
    inner, outer = nn.Linear(len(names), HIDDEN), nn.Linear(HIDDEN, 1)
    direct = nn.Linear(len(names), 1, bias=False)
    parameters = nn.ModuleList([inner, outer, direct]).parameters()
    optimiser = torch.optim.AdamW(parameters, weight_decay=0.03)
    steps = epochs * -(-examples // batch_size)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=steps)

    def score(rows: Tensor) -> Tensor:
        signals = inputs[rows]
        scores: Tensor = outer(inner(signals).tanh()) + direct(signals)
        return scores[:, 0]

    for _ in range(epochs):
        for batch in torch.split(torch.randperm(examples), batch_size):
            optimiser.zero_grad()
            torch.autograd.backward(loss(score, batch))
            optimiser.step()
            schedule.step()

    def plain(tensor: Tensor) -> Floats:
        return tensor.detach().numpy().astype(float)

    return Prior(
        names=names,
        centre=centre,
        scale=scale,
        direct=plain(direct.weight)[0],
        inner=plain(inner.weight).T,
        inner_bias=plain(inner.bias),
        outer=plain(outer.weight)[0],
        bias=outer.bias.item(),
    )
