"""How sure a measured rate is."""

import math

_Z_95 = 1.959964


def wilson(passed: int, runs: int) -> tuple[float, float]:
    """The 95% score interval, which stays sound at few runs and at rates of 0 and 1."""
    if runs == 0:
        return 0, 1
    rate, spread = passed / runs, _Z_95**2 / runs
    centre = (rate + spread / 2) / (1 + spread)
    half = math.sqrt(spread * rate * (1 - rate) + spread**2 / 4) / (1 + spread)
    return round(max(0, centre - half), 4), round(min(1, centre + half), 4)
