"""One NPC: its bot, its memory, what it observes, and whether it wants a turn."""

import asyncio
import collections
from typing import TYPE_CHECKING

from craftlab.body.bot import Bot
from craftlab.body.messages import View
from craftlab.npc import observation as seen
from craftlab.npc.dead_ends import DeadEnds
from craftlab.npc.events import Retired, Source
from craftlab.npc.geometry import FACING_DEGREES, distance, facing_error
from craftlab.npc.memory import Memory
from craftlab.npc.observation import Observation, Outcome, OwnStatus, SeenActor, SeenItem

if TYPE_CHECKING:
    from craftlab.npc.providers.base import Proposal, Provider
    from craftlab.npc.stage import Stage


class Actor:
    def __init__(self, stage: "Stage", bot: Bot, memory: Memory, provider: "Provider | None") -> None:
        self.name = bot.name
        self.stage = stage
        self.bot = bot
        self.memory = memory
        self.provider = provider
        """None once the actor takes no more turns of its own."""
        self.first_line = memory.line_count
        """Lines up to this one are from earlier runs."""
        self.steps = 0
        self.last: Outcome | None = None
        self.observed: Observation | None = None
        """The latest observation, which is recorded with the step that it led to."""
        self.dead_ends = DeadEnds()
        self.connected = True
        self.turn: asyncio.Task[None] | None = None
        self.acting_for: Source | None = None
        """Who proposed the step that is under way."""
        self.asking = False
        """A paid call to a model is under way."""
        self.errands: collections.deque[Proposal] = collections.deque()
        self.staying = False
        self.concerns = 0
        """Counts what would wake the actor: a line for it, an item received, a death."""
        self._concerns_seen = 0
        self._resting = False

    @property
    def has_news(self) -> bool:
        return self.concerns != self._concerns_seen

    @property
    def dormant(self) -> bool:
        """Nothing will come from this actor unless something new concerns it."""
        resting = self._resting and not self.has_news
        return not self.errands and (not self.provider or (self.provider.rests and resting))

    @property
    def active(self) -> bool:
        return self.connected and not self.dormant and not self.stage.ending

    @property
    def improvising(self) -> bool:
        """The step under way is a model's or a client's. A script is trusted to repeat itself and to stop talking."""
        return self.acting_for in ("model", "client")

    def rest(self, *, from_now: bool = False) -> None:
        """Unless `from_now`, what has concerned the actor since its last observation wakes it again at once."""
        self._resting = True
        if from_now:
            self._concerns_seen = self.concerns

    def wake(self) -> None:
        self._resting = False

    def retire(self, reason: str, *, early: bool = False) -> None:
        self.provider = None
        self.stage.dialogue.withdraw(self.name)
        self.stage.log.add(Retired(actor=self.name, reason=reason, early=early))

    async def observe(self) -> Observation:
        """Look, in order to decide."""
        self.observed = await self.look_around()
        self._concerns_seen = self.concerns
        return self.observed

    async def look_around(self) -> Observation:
        return self._observation(await self.bot.view())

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
                in_earshot=distance(view.position, player.position) <= stage.scenario.earshot,
                faced=facing_error(view.position, view.yaw, player.position) <= FACING_DEGREES,
                talked_out=player.name in stage.actors and stage.dialogue.is_talked_out(self.name, player.name, now),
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
                task=self.memory.task,
                staying=self.staying,
            ),
            inventory=view.inventory,
            actors=sorted(actors, key=lambda actor: actor.distance)[: seen.MAX_ACTORS],
            items=sorted(items, key=lambda item: item.distance)[: seen.MAX_ITEMS],
            heard=self.memory.heard(self.first_line)[-seen.MAX_HEARD :],
            said=self.memory.said(self.first_line)[-seen.MAX_SAID :],
            notes=self.memory.notes[-seen.MAX_NOTES :],
        )
