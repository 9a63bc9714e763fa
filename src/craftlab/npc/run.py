"""One run of a scenario, from an empty folder to a sealed one."""

import asyncio
import contextlib
import datetime
import importlib.metadata
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from craftlab.body.bot import Bot
from craftlab.body.catalog import catalog
from craftlab.body.messages import BodyEvent, ChatLine, Died, Disconnected
from craftlab.body.process import open_body
from craftlab.core.errors import CraftlabError, SystemFault
from craftlab.core.paths import output_folder
from craftlab.core.records import write_atomically, write_record
from craftlab.core.sealed import seal
from craftlab.npc.actor import Actor
from craftlab.npc.dialogue import Dialogue
from craftlab.npc.events import Ended, Event, EventLog, Incident, Ready, Started, read_events
from craftlab.npc.geometry import Frame
from craftlab.npc.loop import play
from craftlab.npc.memory import Memory
from craftlab.npc.providers.base import Provider
from craftlab.npc.providers.scripted import Scripted
from craftlab.npc.scenario import DEFAULT_ORIGIN, Scenario
from craftlab.npc.schedule import Schedule, eventually
from craftlab.npc.speech import overhear
from craftlab.npc.stage import Stage
from craftlab.npc.staging import raise_curtain, require_setup_rights, take_snapshot
from craftlab.npc.transcript import SCENARIO, TRANSCRIPT, Transcript, transcribe
from craftlab.server.choice import ServerChoice
from craftlab.server.running import open_server

_EXIT_STATUS = {"success": 0, "failed": 1, "error": 3, "interrupted": 130}

log = logging.getLogger(__name__)


@dataclass
class Plan:
    scenario: Scenario
    server: ServerChoice = field(default_factory=ServerChoice)
    out: Path | None = None
    seed: int = 0
    watcher: Callable[[Event], None] | None = None


@dataclass(frozen=True)
class Run:
    folder: Path
    transcript: Transcript
    exit_status: int


async def run_scenario(plan: Plan) -> Run:
    """However the run ends, cancellation included, its folder is sealed and then all that it started is stopped."""
    plan.server.check()
    scenario, folder = plan.scenario, output_folder(plan.out, "runs", plan.scenario.name)
    folder.mkdir(parents=True, exist_ok=True)
    events = EventLog(folder, plan.watcher)
    write_atomically(folder / SCENARIO, scenario.model_dump_json(indent=1, exclude_unset=True).encode() + b"\n")
    now = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
    events.add(Started(probe=scenario.name, at=now, craftlab=importlib.metadata.version("craftlab"), seed=plan.seed))
    memories = {name: Memory(actor=name) for name in scenario.actors}
    started, refusal = contextlib.AsyncExitStack(), None
    try:
        try:
            ended = await _perform(await _open_stage(plan, events, memories, started))
        except asyncio.CancelledError:
            ended = Ended(reason="interrupted", detail="It was interrupted before the end.")
        except CraftlabError as error:
            ended, refusal = Ended(reason="fault", detail=str(error)), error.exit_status
        except Exception as error:
            log.exception("craftlab itself failed")
            ended = Ended(reason="fault", detail=f"craftlab itself failed: {error!r}")
        events.add(ended)
        events.close()
        for name, memory in memories.items():
            write_record(folder / "memory" / f"{name}.json", memory)
        transcript = transcribe(scenario, read_events(folder))
        write_record(folder / TRANSCRIPT, transcript)
        seal(folder)
    finally:
        try:
            await started.aclose()
        except (Exception, asyncio.CancelledError) as error:
            log.warning("Stopping was not clean (%r). The verdict stands.", error)
    return Run(folder, transcript, refusal or _EXIT_STATUS[transcript.final.status])


async def _open_stage(
    plan: Plan, events: EventLog, memories: dict[str, Memory], started: contextlib.AsyncExitStack
) -> Stage:
    scenario = plan.scenario
    server = await started.enter_async_context(open_server(plan.server))
    require_setup_rights(scenario, server)
    body = await started.enter_async_context(open_body())
    dialogue = Dialogue({name: role.busy for name, role in scenario.actors.items()}, scenario.limits.turns)
    names = await catalog(server.status.version.rpartition(" ")[2])
    stage = Stage(scenario, server, body, events, names, Schedule(), dialogue, Frame(scenario.origin or DEFAULT_ORIGIN))
    for name, role in scenario.actors.items():
        stage.actors[name] = Actor(stage, Bot(body, name, role.account), memories[name])
    await raise_curtain(stage)
    events.add(
        Ready(
            server=server.kind,
            address=server.address,
            version=server.status.version,
            origin=stage.frame.origin,
            set_up=server.may_set_up,
        )
    )
    return stage


async def _perform(stage: Stage) -> Ended:
    providers: dict[str, Provider] = {
        name: Scripted(role.script) for name, role in stage.scenario.actors.items() if role.script
    }
    loops = [asyncio.create_task(play(stage.actors[name], provider)) for name, provider in providers.items()]

    def on_event(event: BodyEvent) -> None:
        if isinstance(event, ChatLine):
            overhear(stage, event)
        elif isinstance(event, Died):
            stage.log.add(Incident(actor=event.bot, kind="died"))
        elif isinstance(event, Disconnected):
            stage.log.add(Incident(actor=event.bot or None, kind="disconnected", detail=event.reason))
            stage.fault = stage.fault or (
                f"{event.bot} was disconnected: {event.reason}." if event.bot else event.reason
            )

    async def over() -> bool:
        return bool(stage.fault) or all(loop.done() for loop in loops) or any(_error(loop) for loop in loops)

    seconds = stage.scenario.limits.seconds
    with stage.body.listening(on_event):
        try:
            in_time = await eventually(over, seconds)
        finally:
            for loop in loops:
                loop.cancel()
            await asyncio.gather(*loops, return_exceptions=True)
        if stage.fault:
            raise SystemFault(await _explain(stage, stage.fault))
        for error in filter(None, map(_error, loops)):
            raise error
        stage.log.add(await take_snapshot(stage))
    return (
        Ended(reason="finished")
        if in_time
        else Ended(reason="limit", detail=f"The time limit of {seconds:g} s was reached.")
    )


def _error(task: asyncio.Task[None]) -> BaseException | None:
    return task.exception() if task.done() and not task.cancelled() else None


async def _explain(stage: Stage, fault: str) -> str:
    """A bot only sees its socket close; if that was our server dying, say so."""
    if child := stage.server.child:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(child.process.wait(), 0.5)
            return child.obituary()
    return fault
