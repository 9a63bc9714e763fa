"""Match seeds. Each purpose has a range of its own, so no held-out match can ever be drawn in training."""

from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike, NDArray

_BITS = 61


class Purpose(IntEnum):
    TRAINING = 0
    VALIDATION = 1
    EVALUATION = 2
    PROMOTION = 3


def match_seeds(purpose: Purpose, numbers: ArrayLike) -> NDArray[np.int64]:
    """The seeds with these numbers in the purpose's range, which holds 2**61 of them."""
    return np.asarray(np.asarray(numbers, np.int64) & (2**_BITS - 1) | purpose << _BITS)


def series(purpose: Purpose, number: int, count: int) -> NDArray[np.int64]:
    """The first seeds of a numbered series. Series with different numbers below 2**31 share none."""
    return match_seeds(purpose, (number << 30) + np.arange(count))
