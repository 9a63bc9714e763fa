"""One NPC: its bot, its memory and what it observes."""

from typing import TYPE_CHECKING

from craftlab.body.bot import Bot
from craftlab.body.messages import View
from craftlab.npc import observation as seen
from craftlab.npc.geometry import distance
from craftlab.npc.memory import Memory
from craftlab.npc.observation import Observation, Outcome, OwnStatus, SeenActor, SeenItem

if TYPE_CHECKING:
    from craftlab.npc.stage import Stage


class Actor:
    def __init__(self, stage: "Stage", bot: Bot, memory: Memory) -> None:
        self.name = bot.name
        self.stage = stage
        self.bot = bot
        self.memory = memory
        self.steps = 0
        self.last: Outcome | None = None
        self.observed: Observation | None = None
        """The latest observation, which is recorded with the step that it led to."""

    async def observe(self) -> Observation:
        self.observed = self._observation(await self.bot.view())
        return self.observed

    def _observation(self, view: View) -> Observation:
        stage, now = self.stage, self.stage.schedule.now()
        standing = stage.dialogue.standing(self.name, now)
        actors = [
            SeenActor(
                name=player.name,
                distance=distance(view.position, player.position),
                position=stage.frame.from_world(player.position),
                busy=stage.dialogue.is_busy_for(player.name, self.name, now),
                human=player.name not in stage.actors,
            )
            for player in view.players
        ]
        items = [
            SeenItem(
                item=pile.item,
                count=pile.count,
                distance=distance(view.position, pile.position),
                position=stage.frame.from_world(pile.position),
            )
            for pile in view.items
        ]
        return Observation(
            last=self.last,
            status=OwnStatus(
                position=stage.frame.from_world(view.position),
                health=view.health,
                food=view.food,
                busy=standing.busy,
                talking_to=standing.talking_to,
                turn=standing.turn,
                unanswered=list(standing.unanswered),
            ),
            inventory=view.inventory,
            actors=sorted(actors, key=lambda actor: actor.distance)[: seen.MAX_ACTORS],
            items=sorted(items, key=lambda item: item.distance)[: seen.MAX_ITEMS],
            heard=self.memory.heard()[-seen.MAX_HEARD :],
            said=self.memory.said()[-seen.MAX_SAID :],
            notes=self.memory.notes[-seen.MAX_NOTES :],
        )
