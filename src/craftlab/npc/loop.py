"""One actor's loop: observe, get a proposal, validate, act, record. This is the only way into the world."""

import asyncio
import math

from pydantic import JsonValue, ValidationError

from craftlab.body.process import BodyFault
from craftlab.core.errors import SystemFault, shown, suggest
from craftlab.core.mistakes import Written, mistakes
from craftlab.core.waiting import TICK_SECONDS, eventually
from craftlab.npc.actor import Actor
from craftlab.npc.events import Proposed, Stepped
from craftlab.npc.memory import Failure
from craftlab.npc.names import Vocabulary
from craftlab.npc.observation import Outcome
from craftlab.npc.providers.base import Proposal, Retire, plain_json
from craftlab.npc.results import Result, blocked, invalid, transient
from craftlab.npc.tools import TOOLS, allowed_tools
from craftlab.npc.tools.base import Stop


async def play(actor: Actor) -> None:
    """Runs until it is cancelled, since even an actor that has finished still obeys its owner."""

    async def is_wanted() -> bool:
        return actor.active

    while True:
        await eventually(is_wanted, math.inf)
        turn = actor.turn = asyncio.create_task(_take_turn(actor))  # its own task, so that an order can cut it short
        try:
            await asyncio.wait([turn])
        finally:
            turn.cancel()
            await asyncio.wait([turn])
        if not turn.cancelled():
            turn.result()


async def _take_turn(actor: Actor) -> None:
    async with actor.stage.schedule.turn(actor.name):
        try:
            if proposal := await _next_proposal(actor):
                await take_step(actor, proposal)
        except Retire as end:
            actor.retire(str(end), early=end.early)
        except BodyFault:
            if not actor.stage.scenario.until_stopped:
                raise
            await asyncio.sleep(TICK_SECONDS)  # it is asked again once it has reconnected


async def _next_proposal(actor: Actor) -> Proposal | None:
    if actor.errands:
        return actor.errands.popleft()
    if not actor.active or not actor.provider:
        return None
    if actor.steps >= actor.stage.scenario.step_limit and not actor.provider.exhausted:
        raise Retire("reached the step limit", early=True)
    actor.wake()
    return await actor.provider.propose(actor)


async def take_step(actor: Actor, proposal: Proposal) -> Result:
    stage, seen = actor.stage, actor.observed or await actor.look_around()
    tool, args = str(plain_json(proposal.tool[:100])), plain_json(proposal.args)
    clock, problem = stage.schedule.now(), proposal.problem
    stage.log.add(
        Proposed(actor=actor.name, tool=tool, args=args, source=proposal.source, problem=problem, clock=clock)
    )
    actor.acting_for = proposal.source

    def record(result: Result, args: JsonValue) -> Result:
        actor.steps += 1
        actor.last, actor.observed, actor.acting_for = Outcome(tool=tool, args=args, result=result), None, None
        if result.status in ("blocked", "invalid"):
            actor.memory.last_failure = Failure(tool=tool, code=result.code, message=result.message)
        stage.log.add(Stepped(actor=actor.name, observation=seen, tool=tool, args=args, result=result))
        if result.code == "finished" and actor.provider:
            actor.provider.on_finish(actor)
        if proposal.on_result:
            proposal.on_result(result)
        return result

    try:
        if problem:
            return record(problem, args)
        arguments = await _validate(actor, tool, args)
        args = arguments.model_dump(mode="json", exclude_unset=True)
        return record(await _act(actor, tool, arguments, args), args)
    except Stop as stop:
        return record(stop.result, args)
    except SystemFault as fault:
        return record(transient(getattr(fault, "code", "server_error"), str(fault)), args)
    except asyncio.CancelledError:
        cause = transient("disconnected", stage.fault) if stage.fault else transient("interrupted", "It was cut short.")
        record(cause, args)
        raise


async def _validate(actor: Actor, name: str, args: JsonValue) -> Written:
    stage = actor.stage
    tools = TOOLS if actor.acting_for == "owner" else allowed_tools(stage.scenario.actors[actor.name].tools)
    if name not in tools:
        raise Stop(invalid("unknown_tool", f"{shown(name)} is not one of your tools. {suggest(name, tools)}"))
    if not isinstance(args, dict):
        raise Stop(invalid("bad_arguments", '"args" must be an object of names and values.'))
    people = list(dict.fromkeys([*stage.scenario.people, *(await actor.bot.view()).online]))
    try:
        return tools[name].arguments.model_validate(args, context=Vocabulary(people=people, catalog=stage.catalog))
    except ValidationError as error:
        raise Stop(invalid("bad_arguments", " ".join(cause for _, cause in list(mistakes(error))[:3]))) from None


async def _act(actor: Actor, name: str, arguments: Written, args: JsonValue) -> Result:
    now = actor.stage.schedule.now
    before = await actor.look_around() if actor.improvising else None
    if before and actor.dead_ends.refuses(name, args, before, now()):
        return invalid(
            "repeated_call", "This exact call was blocked twice, and nothing has changed. Do something else."
        )
    try:
        if actor.staying and TOOLS[name].walks:
            raise Stop(blocked("told_to_stay", "Your owner told you to stay here."))
        result = await TOOLS[name].run(actor, arguments)
    except Stop as stop:
        result = stop.result
    if before:
        actor.dead_ends.note(Outcome(tool=name, args=args, result=result), before, await actor.look_around(), now())
    return result
