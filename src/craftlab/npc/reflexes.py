"""What an actor does without being asked."""

from craftlab.npc.actor import Actor
from craftlab.npc.stage import Stage


def is_reacting(actor: Actor) -> bool:
    """Whether a reflex is under way or due, so that the run should not end yet."""
    return actor.acting_for == "reflex"


async def keep_watch(stage: Stage) -> None:
    """Runs beside the actors until the end."""
