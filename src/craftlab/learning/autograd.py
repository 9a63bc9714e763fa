"""PPO's losses in torch, for a GPU."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from craftlab.combat.compiled import layout
from craftlab.combat.tactics.network import OUTPUTS, Network
from craftlab.learning.gradients import Objective

_COLUMNS = ("observation", "intent", "chance", "advantage", "value")


def to_tensors(steps: Any, device: torch.device) -> dict[str, Tensor]:
    return {name: torch.from_numpy(np.ascontiguousarray(steps[name])).to(device) for name in _COLUMNS}


def differentiate(
    weights: Tensor, objective: Objective, steps: dict[str, Tensor], chosen: Tensor
) -> tuple[Tensor, Tensor]:
    """The gradient of the mean loss over the chosen steps, and their sums of loss, entropy and divergence."""
    weights = weights.detach().requires_grad_()
    observation, intent, chance, advantage, value = (steps[name][chosen] for name in _COLUMNS)
    scores = _forward(weights, observation)
    if objective.actor:
        logs = scores[:, :OUTPUTS].log_softmax(1)
        log_ratio = logs.gather(1, intent.long()[:, None])[:, 0] - chance.log()
        ratio, clip = log_ratio.exp(), float(objective.clip)
        loss = -torch.minimum(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage)
        entropy, divergence = -(logs.exp() * logs).sum(1), ratio - 1 - log_ratio
    else:
        loss = (scores[:, 0] - value) ** 2 / 2
        entropy = divergence = torch.zeros_like(loss)
    (gradient,) = torch.autograd.grad((loss - float(objective.entropy_bonus) * entropy).mean(), weights)
    return gradient, torch.stack([loss, entropy, divergence]).detach().sum(1)


def _forward(weights: Tensor, inputs: Tensor) -> Tensor:
    """`weights` holds the fields of a Network, one after another."""
    record = layout(Network)
    shapes = [record[name].shape for name in record.names or ()]
    parts = weights.split([int(np.prod(shape)) for shape in shapes])  # type: ignore[no-untyped-call]
    weight1, bias1, weight2, bias2, weight3, bias3 = (part.view(it) for part, it in zip(parts, shapes, strict=True))
    first = torch.addmm(bias1, inputs, weight1).relu()
    return torch.addmm(bias3, torch.addmm(bias2, first, weight2).relu(), weight3)
