"""What an actor does without being asked."""

from craftlab.npc.stage import Stage


async def keep_watch(stage: Stage) -> None:
    """Runs beside the actors until the end."""
