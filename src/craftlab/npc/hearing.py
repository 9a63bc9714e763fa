"""What the actors make of a human's line: who hears it, whom it is for, and whether it is an owner's order."""

from craftlab.body.messages import ChatLine
from craftlab.npc import orders
from craftlab.npc.events import PlayerSpoke
from craftlab.npc.geometry import facing_error
from craftlab.npc.speech import first_named, hear, in_earshot
from craftlab.npc.stage import Stage

_FACE_TO_FACE_BLOCKS = 5
_FACE_TO_FACE_DEGREES = 35


class Hearing:
    """Each line arrives once on every bot's connection."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._latest: tuple[str, str, set[str]] = ("", "", set())

    def take(self, line: ChatLine) -> None:
        stage, speaker = self._stage, line.speaker
        if speaker in stage.actors:  # an actor's own line, or its echo: `speak` sees to those
            return
        actor, is_owner = stage.actors[line.bot], stage.scenario.is_owner(speaker)
        named = first_named(line.text, stage.actors)
        order = orders.read_order(line.text, named) if is_owner else None
        to = named or (actor.name if order else self._unnamed_addressee(line))
        from_afar = is_owner and to == actor.name
        if not (from_afar or in_earshot(stage, line)):
            return
        self._record_once(line)
        if to == actor.name and not (order and order.kind != "task"):
            stage.dialogue.line(speaker, actor.name, stage.schedule.now(), reply=False)
        hear(actor, speaker, to, line.text, line.distance)
        if order and to == actor.name:
            orders.obey(actor, speaker, order)

    def _unnamed_addressee(self, line: ChatLine) -> str | None:
        """The speaker's partner in conversation, or else an actor that the speaker stands facing."""
        if partner := self._stage.dialogue.standing(line.speaker, self._stage.schedule.now()).talking_to:
            return partner
        near = line.distance is not None and line.distance <= _FACE_TO_FACE_BLOCKS
        faced = line.seen and facing_error(line.seen.position, line.seen.yaw, line.position) <= _FACE_TO_FACE_DEGREES
        return line.bot if near and faced else None

    def _record_once(self, line: ChatLine) -> None:
        speaker, text, bots = self._latest
        if (speaker, text) == (line.speaker, line.text) and line.bot not in bots:
            bots.add(line.bot)
            return
        self._latest = (line.speaker, line.text, {line.bot})
        stage, seen = self._stage, line.seen
        where = {"position": stage.frame.from_world(seen.position), "yaw": seen.yaw} if seen else {}
        stage.log.add(
            PlayerSpoke.model_validate(
                {"actor": line.speaker, "text": line.text, "clock": stage.schedule.now(), **where}
            )
        )
