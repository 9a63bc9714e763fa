"""Running a run's recorded decisions again, in the recorded order, with no model."""

import asyncio
import collections
import dataclasses
import logging
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from craftlab.body.bot import Bot
from craftlab.body.chat import to_speech
from craftlab.body.process import open_body
from craftlab.core.errors import InputError
from craftlab.core.records import Record
from craftlab.npc.actor import Actor
from craftlab.npc.checks import Events
from craftlab.npc.events import Event, PlayerSpoke, Proposed, Ready, Said, Started, Stepped, read_events
from craftlab.npc.providers.base import Proposal, Provider, Retire
from craftlab.npc.run import Plan, Run, run_scenario
from craftlab.npc.scenario import Scenario
from craftlab.npc.schedule import TICK_SECONDS, Condition, Schedule, eventually
from craftlab.npc.stage import Stage
from craftlab.npc.transcript import Transcript, read_scenario, transcribe, verify
from craftlab.server import setup
from craftlab.server.choice import ServerChoice

_GRACE_SECONDS = 1
_PUPPET_SECONDS = 5
_OUT_OF_SIGHT = (0, 0, 200)

log = logging.getLogger(__name__)

Marks = Mapping[str, int]


class Progress:
    """How far each actor has come, in thirds of a step: proposed, spoken, ended. A human's line is a whole step."""

    def __init__(self) -> None:
        self.marks: collections.Counter[str] = collections.Counter()

    def take(self, event: Event) -> None:
        if isinstance(event, Proposed | Said | Stepped | PlayerSpoke):
            third = 1 if isinstance(event, Proposed) else 2 if isinstance(event, Said) else 3
            self.marks[event.actor] = self.marks[event.actor] // 3 * 3 + third

    def has_reached(self, marks: Marks, ignoring: str) -> bool:
        return all(self.marks[name] >= mark for name, mark in marks.items() if name != ignoring)


@dataclass
class Take:
    """One recorded step or human line, with how far the others had come when it began and when it ended."""

    began: Proposed | PlayerSpoke
    after: Marks
    said_at: float = 0
    step: Stepped | None = None
    ended_after: Marks = dataclasses.field(default_factory=dict)


def takes_of(events: Events) -> dict[str, list[Take]]:
    progress, takes = Progress(), collections.defaultdict[str, list[Take]](list)
    for event in events:
        if isinstance(event, Proposed | PlayerSpoke):
            takes[event.actor].append(Take(event, dict(progress.marks)))
        elif isinstance(event, Said) and takes[event.actor]:
            takes[event.actor][-1].said_at = event.clock
        elif isinstance(event, Stepped) and takes[event.actor]:
            takes[event.actor][-1].step, takes[event.actor][-1].ended_after = event, dict(progress.marks)
        progress.take(event)
    return takes


class RecordedOrder(Schedule):
    """A step begins once all that came before it in the recording has. The clock is the recording's."""

    def __init__(self) -> None:
        super().__init__()
        self.progress = Progress()
        self.current: dict[str, Take] = {}
        self._clock = 0.0

    def now(self) -> float:
        return self._clock

    def watch(self, event: Event) -> None:
        self.progress.take(event)
        if isinstance(event, Said):
            self._clock = max(self._clock, self.current[event.actor].said_at)

    async def await_cue(self, take: Take) -> None:
        name = take.began.actor

        async def is_due() -> bool:
            return self.progress.has_reached(take.after, ignoring=name)

        await eventually(is_due, math.inf)
        self.current[name], self._clock = take, max(self._clock, take.began.clock)

    async def pause(self, actor: str, until: Condition, seconds: float) -> bool:
        async def is_overdue() -> bool:
            return bool(await until()) or self.progress.has_reached(self.current[actor].ended_after, ignoring=actor)

        await eventually(is_overdue, math.inf)
        return await eventually(until, _GRACE_SECONDS)


class Recorded(Provider):
    rests = takes_orders = False

    def __init__(self, takes: list[Take], order: RecordedOrder) -> None:
        self._takes = collections.deque(takes)
        self._order = order

    async def propose(self, actor: Actor) -> Proposal:
        if not self._takes:
            raise Retire("came to the end of the recording")
        take = self._takes.popleft()
        await self._order.await_cue(take)
        await actor.observe()
        call = take.began
        assert isinstance(call, Proposed)
        if _was_cut_short(take) and actor.turn:
            lasted = take.step.t - call.t if take.step else 0
            asyncio.get_running_loop().call_later(max(lasted, TICK_SECONDS), actor.turn.cancel)
        return Proposal(call.tool, call.args, call.source, call.problem)


def _was_cut_short(take: Take) -> bool:
    return take.step is None or take.step.result.code in ("interrupted", "disconnected", "body_lost")


async def _play_humans(stage: Stage, takes: Mapping[str, list[Take]], order: RecordedOrder) -> None:
    """A bot stands in for each human: it says their lines from where they said them."""
    console = stage.server.console
    assert console
    async with open_body() as body:
        puppets = {name: Bot(body, name) for name in takes}
        await stage.server.admit(puppets)
        for take in sorted((take for lines in takes.values() for take in lines), key=lambda take: take.began.seq):
            line = take.began
            assert isinstance(line, PlayerSpoke)
            await order.await_cue(take)
            if take is takes[line.actor][0]:
                await puppets[line.actor].join(stage.server.address, stage.server.status.protocol)
            await setup.teleport(console, line.actor, stage.frame.to_world(line.position or _OUT_OF_SIGHT), line.yaw)
            await asyncio.sleep(6 * TICK_SECONDS)
            mark = order.progress.marks[line.actor] + 3
            await puppets[line.actor].chat(next(iter(to_speech(line.text).lines), "..."))

            async def was_heard(name: str = line.actor, mark: int = mark) -> bool:
                return order.progress.marks[name] >= mark

            await eventually(was_heard, _PUPPET_SECONDS)
            await asyncio.sleep(2 * TICK_SECONDS)  # until every connection has it
            order.progress.marks[line.actor] = mark  # a line that nobody heard must not hold the others up
        await asyncio.Future()  # they stay to the end


class Comparison(Record):
    same: bool
    steps: int
    """How many were compared."""
    difference: str | None
    """The first, in the recorded order."""


def compare(takes: Mapping[str, list[Take]], recorded: Transcript, replayed: Transcript) -> Comparison:
    """Result codes and verdicts only: times and positions differ from run to run."""
    steps = [
        (take.began.seq, name, index, take) for name in recorded.bots for index, take in enumerate(takes.get(name, []))
    ]
    again = {name: [step.result.code for step in replayed.steps if step.actor == name] for name in recorded.bots}
    differences = []
    for _, name, index, take in sorted(steps, key=lambda entry: entry[0]):
        now = again[name][index] if index < len(again[name]) else "not reached"
        if take.step and not _was_cut_short(take) and take.step.result.code != now:
            what = f"{name}'s step {index + 1} ({take.step.tool or 'no call'})"
            differences.append(f"{what} was {take.step.result.code}, and is now {now}.")
    if recorded.final.status in ("success", "failed"):  # otherwise the checks had no say
        for name, state in recorded.categories.items():
            if replayed.categories[name] != state:
                differences.append(f"The check {name} {state}, and has now {replayed.categories[name]}.")
    if replayed.final.status in ("error", "interrupted"):
        differences.insert(0, f"The replay did not reach its end: {replayed.final.why}")
    return Comparison(same=not differences, steps=len(steps), difference=next(iter(differences), None))


async def replay(
    folder: Path, server: ServerChoice, out: Path | None, watch: Callable[[Scenario], Callable[[Event], None]]
) -> tuple[Comparison, Run]:
    if server.kind == "existing":
        raise InputError("A replay needs a fresh server: choose embedded, jar or docker.")
    events, scenario = read_events(folder), read_scenario(folder)
    for problem in verify(folder).problems:
        log.warning("The recording is not verified: %s", problem)
    takes, order = takes_of(events), RecordedOrder()
    elsewhere = any(isinstance(event, Ready) and event.server == "existing" for event in events)
    if elsewhere:
        log.warning("This was recorded in someone's own world. The replay is in a flat one, so results may differ.")
    staged = scenario.changed(
        until_stopped=False,
        limits={"steps": 1_000_000, "seconds": 604_800},
        actors={name: {"model": None, "account": None} for name in scenario.actors},
        origin=None if elsewhere else scenario.origin,
    )
    tell = watch(staged)

    def watcher(event: Event) -> None:
        order.watch(event)
        tell(event)

    humans = {name: lines for name, lines in takes.items() if name not in scenario.actors}
    plan = Plan(staged, server, out, next((e.seed for e in events if isinstance(e, Started)), 0), watcher)
    plan.providers, plan.schedule = {name: Recorded(takes[name], order) for name in scenario.actors}, order
    if humans:
        plan.companions = [lambda stage: _play_humans(stage, humans, order)]
    run = await run_scenario(plan)
    return compare(takes, transcribe(scenario, events), run.transcript), run
