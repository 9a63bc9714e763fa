"""What the actors of one run share."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from craftlab.body.catalog import Catalog
from craftlab.body.process import Body
from craftlab.npc.actor import Actor
from craftlab.npc.dialogue import Dialogue
from craftlab.npc.events import EventLog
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
    fault: str | None = None
    """The failure of the system that is ending the run."""
