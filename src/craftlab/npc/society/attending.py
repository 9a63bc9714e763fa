"""Following the actors' dealings as they happen."""

from craftlab.npc.stage import Stage


async def attend(stage: Stage) -> None:
    """Runs beside the actors until the end."""
