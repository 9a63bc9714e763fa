"""A Python lab for Minecraft Java agents on private servers."""

from craftlab.core.destinations import require_private
from craftlab.core.errors import PublicDestinationError

__all__ = ["PublicDestinationError", "require_private"]
