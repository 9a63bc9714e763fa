"""The names of the intents and of the policies that need no training."""

from enum import IntEnum


class Intent(IntEnum):
    """What a planner asks of the controller. The numbers are the actions of Duel-v0."""

    PRESSURE = 0
    CHASE = 1
    STRAFE = 2
    RESET = 3
    DISENGAGE = 4
    REPOSITION = 5


INTENTS = tuple(intent.name.lower() for intent in Intent)
SCRIPTS = ("idle", "chaser", "veteran")
BUILT_IN = (*(f"intent:{name}" for name in INTENTS), *(f"scripted:{name}" for name in SCRIPTS))
SPARRING = "sparring:bot"
"""Met only in training, since it does not keep to a client's rules."""
TRAINING_POOL = (*BUILT_IN, SPARRING)
