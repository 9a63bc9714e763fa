"""craftlab/Duel-v0 and craftlab/DuelControls-v0."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from craftlab.combat.compiled import Floats
from craftlab.combat.envs import spaces
from craftlab.combat.envs.batch import Batch

DEFAULT_OPPONENT = "scripted:veteran"


class DuelEnv(gymnasium.Env[Floats, Any]):
    """The end of the match's time is part of the game, and observed, so a draw terminates and nothing truncates."""

    def __init__(self, opponent: object = None, controls: bool = False, **settings: Any) -> None:
        self._batch = Batch(1, DEFAULT_OPPONENT if opponent is None else opponent, controls, 1, settings)
        self._controls, self._playing = controls, False
        self.observation_space, self.action_space = spaces.observation_space(), spaces.action_space(controls)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None or not self._batch.started:
            self._batch.seed([seed], self.np_random)
        self._playing = True
        return self._batch.reset(np.ones(1, bool))[0, 0], {}

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        if not self._playing:
            raise ResetNeeded("No match is in progress. Call reset().")
        result = self._batch.step(spaces.checked_actions(action, (), self._controls))
        self._playing = not result.ended[0]
        info = {} if self._playing else {"outcome": int(result.outcomes[0, 0])}
        return result.observations[0, 0], float(result.rewards[0, 0]), not self._playing, False, info
