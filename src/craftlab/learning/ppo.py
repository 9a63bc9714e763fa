"""The PPO update. The actor and the critic share no weights, so each learns on a thread of its own."""

import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.optim.adam import adam

from craftlab.combat.compiled import Floats, entry, new, several
from craftlab.combat.tactics.network import OUTPUTS, Network, get_weights, set_weights, weight_shapes
from craftlab.combat.threads import in_shares
from craftlab.learning import autograd, gradients
from craftlab.learning.config import TrainingConfig
from craftlab.learning.gradients import Objective, Workspace
from craftlab.learning.rollouts import Step


class Losses(NamedTuple):
    policy_loss: float
    value_loss: float
    entropy: float
    divergence: float


class Trainee:
    """A network, and Adam's memory of it. Each is held as a record for compiled code and as a tensor for torch."""

    _PARTS = ("weights", "momentum", "variance")

    def __init__(self, outputs: int, last_gain: float, random: np.random.Generator) -> None:
        self.outputs, self.steps = outputs, torch.zeros(())
        self.records = several(Network, len(self._PARTS) + 1)
        self.tensors = torch.from_numpy(self.records.view(np.float32).reshape(len(self.records), -1))
        self.network: Network = self.records[0]
        for name, shape in weight_shapes(outputs).items():
            if name.startswith("weight"):
                deviation = (last_gain if name == "weight3" else 2**0.5) / shape[0] ** 0.5
                set_weights(self.network, {name: random.normal(0, deviation, shape).astype(np.float32)})

    def weights(self) -> dict[str, Floats]:
        return get_weights(self.network, self.outputs)

    def state(self) -> dict[str, Floats]:
        state = {"steps": self.steps.numpy().copy()}
        for part, record in zip(self._PARTS, self.records, strict=False):
            state |= {f"{part}.{name}": values for name, values in get_weights(record, self.outputs).items()}
        return state

    def restore(self, state: Mapping[str, Floats]) -> None:
        self.steps = torch.tensor(state["steps"])
        for part, record in zip(self._PARTS, self.records, strict=False):
            set_weights(record, {name: state[f"{part}.{name}"] for name in weight_shapes()})

    def fit(
        self,
        objective: Objective,
        steps: Any,
        minibatches: list[NDArray[np.int64]],
        rate: float,
        max_norm: float,
        device: torch.device | None,
    ) -> None:
        """One step of Adam for each minibatch. Without a device, the compiled gradient is used."""
        tensors = self.tensors if device is None else self.tensors.to(device)
        weights, momentum, variance, gradient = tensors
        if device is None:
            work, gradient_record = new(Workspace), self.records[-1]
        else:
            columns, sums = autograd.to_tensors(steps, device), torch.zeros(3, device=device)
        for chosen in minibatches:
            if device is None:
                gradients.differentiate(self.network, gradient_record, objective, steps, chosen, work)
            else:
                gradient, more = autograd.differentiate(
                    weights, objective, columns, torch.from_numpy(chosen).to(device)
                )
                sums += more
            gradient *= max_norm / torch.linalg.vector_norm(gradient).clamp_(min=max_norm)
            adam([weights], [gradient], [momentum], [variance], [], [self.steps], lr=rate, **_ADAM)
        if device is not None:
            self.tensors.copy_(tensors)
            objective.loss, objective.entropy, objective.divergence = sums.tolist()


_ADAM: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-6, "weight_decay": 0.0}
_ADAM |= {"amsgrad": False, "maximize": False, "foreach": False}


class Learner:
    def __init__(self, config: TrainingConfig, random: np.random.Generator, device: torch.device | None = None) -> None:
        self.config, self.device = config, device
        self.actor, self.critic = Trainee(OUTPUTS, 0.01, random), Trainee(1, 0.1, random)

    def learn(self, steps: Any, update: int, random: np.random.Generator, threads: int | None = None) -> Losses:
        """`steps` is an array of Step that holds whole matches."""
        config, decay = self.config, 1 / (1 + update / self.config.halved_after)
        in_shares(
            lambda it: gradients.estimate_values(self.critic.network, steps[it], new(Workspace)), len(steps), threads
        )
        _weigh(steps, config.discount, config.gae_lambda)

        count = max(round(len(steps) / config.minibatch), 1)
        minibatches = [it for _ in range(config.epochs) for it in np.array_split(random.permutation(len(steps)), count)]
        policy = new(Objective, actor=True, clip=config.clip, entropy_bonus=config.entropy_bonus * decay)
        value = new(Objective)
        rest = steps, minibatches, config.learning_rate * decay, config.max_gradient_norm, self.device
        jobs = [functools.partial(self.actor.fit, policy, *rest), functools.partial(self.critic.fit, value, *rest)]
        in_shares(lambda share: [job() for job in jobs[share]], len(jobs), threads if self.device is None else 1)

        seen = len(steps) * config.epochs
        return Losses(policy.loss / seen, value.loss / seen, policy.entropy / seen, policy.divergence / seen)


@entry
def _weigh(steps: list[Step], discount: float, gae_lambda: float) -> None:
    """Generalised advantage estimation. Values become returns, and the advantages are then standardised."""
    advantage = next_value = total = squares = 0.0
    for place in range(len(steps) - 1, -1, -1):
        step = steps[place]
        if step.last:
            advantage = next_value = 0.0
        advantage = step.reward + discount * next_value - step.value + discount * gae_lambda * advantage
        next_value = step.value
        step.advantage, step.value = advantage, step.value + advantage
        total, squares = total + advantage, squares + advantage * advantage
    mean = total / len(steps)
    scale = 1 / (max(squares / len(steps) - mean * mean, 0.0) ** 0.5 + 1e-8)
    for place in range(len(steps)):
        steps[place].advantage = (steps[place].advantage - mean) * scale
