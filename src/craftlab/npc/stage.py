"""What the actors of one run share."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from craftlab.body.catalog import Catalog
from craftlab.body.process import Body
from craftlab.npc.actor import Actor
from craftlab.npc.dialogue import Dialogue
from craftlab.npc.events import Ended, Ending, EventLog
from craftlab.npc.geometry import Frame
from craftlab.npc.schedule import Schedule
from craftlab.server.running import Server

if TYPE_CHECKING:
    from craftlab.npc.scenario import Scenario


@dataclass
class Stage:
    scenario: "Scenario"
    server: Server
    body: Body
    log: EventLog
    catalog: Catalog
    schedule: Schedule
    dialogue: Dialogue
    frame: Frame
    actors: dict[str, Actor] = field(default_factory=dict)
    handing_over: set[str] = field(default_factory=set)
    """Those who are giving or being given something."""
    fault: str | None = None
    """The failure of the system that is ending the run."""
    ending: Ended | None = None
    """Once set, no turn begins, and the run ends when the steps under way have."""

    def close(self, reason: Ending, detail: str) -> None:
        self.ending = self.ending or Ended(reason=reason, detail=detail)
