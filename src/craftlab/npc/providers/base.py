"""The interface of a provider."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from pydantic import JsonValue

from craftlab.npc.actor import Actor


@dataclass(frozen=True)
class Proposal:
    tool: str
    args: JsonValue


class Provider(ABC):
    @property
    def exhausted(self) -> bool:
        """Known to have nothing more to propose, so that a step limit is not blamed for its end."""
        return False

    @abstractmethod
    async def propose(self, actor: Actor) -> Proposal | None:
        """Observe through `actor`, and return the next call; None when there are no more."""
