"""One actor's loop: observe, get a proposal, validate, act, record. This is the only way into the world."""

import asyncio

from pydantic import JsonValue, ValidationError

from craftlab.core.errors import SystemFault, shown, suggest
from craftlab.core.mistakes import Written, mistakes
from craftlab.npc.actor import Actor
from craftlab.npc.events import Proposed, Retired, Stepped
from craftlab.npc.memory import Failure
from craftlab.npc.names import Vocabulary
from craftlab.npc.observation import Outcome
from craftlab.npc.providers.base import Proposal, Provider
from craftlab.npc.results import Result, invalid, transient
from craftlab.npc.tools import TOOLS
from craftlab.npc.tools.base import Stop

STEP_LIMIT = "reached the step limit"


async def play(actor: Actor, provider: Provider) -> None:
    reason = await _take_turns(actor, provider)
    actor.stage.dialogue.withdraw(actor.name)
    actor.stage.log.add(Retired(actor=actor.name, reason=reason))


async def _take_turns(actor: Actor, provider: Provider) -> str:
    stage = actor.stage
    while not provider.exhausted:
        if actor.steps >= stage.scenario.limits.steps:
            return STEP_LIMIT
        async with stage.schedule.turn(actor.name):
            if (proposal := await provider.propose(actor)) is None:
                break
            if (await take_step(actor, proposal)).code == "finished":
                return "finished"
    return "came to the end of the script"


async def take_step(actor: Actor, proposal: Proposal) -> Result:
    stage, seen, args = actor.stage, actor.observed or await actor.observe(), proposal.args
    stage.log.add(Proposed(actor=actor.name, tool=proposal.tool, args=args))

    def record(result: Result, args: JsonValue) -> Result:
        actor.steps += 1
        actor.last, actor.observed = Outcome(tool=proposal.tool, args=args, result=result), None
        if not result.ok:
            actor.memory.last_failure = Failure(tool=proposal.tool, code=result.code, message=result.message)
        stage.log.add(Stepped(actor=actor.name, observation=seen, tool=proposal.tool, args=args, result=result))
        return result

    try:
        arguments = await _validate(actor, proposal)
        args = arguments.model_dump(mode="json", exclude_unset=True)
        return record(await TOOLS[proposal.tool].run(actor, arguments), args)
    except Stop as stop:
        return record(stop.result, args)
    except SystemFault as fault:
        return record(transient(getattr(fault, "code", "server_error"), str(fault)), args)
    except asyncio.CancelledError:
        cause = transient("disconnected", stage.fault) if stage.fault else transient("interrupted", "It was cut short.")
        record(cause, args)
        raise


async def _validate(actor: Actor, proposal: Proposal) -> Written:
    if proposal.tool not in TOOLS:
        raise Stop(invalid("unknown_tool", f"{shown(proposal.tool)} is not a tool. {suggest(proposal.tool, TOOLS)}"))
    stage = actor.stage
    people = list(dict.fromkeys([*stage.scenario.people, *(await actor.bot.view()).online]))
    try:
        known = Vocabulary(people=people, catalog=stage.catalog)
        return TOOLS[proposal.tool].arguments.model_validate(proposal.args, context=known)
    except ValidationError as error:
        raise Stop(invalid("bad_arguments", " ".join(cause for _, cause in list(mistakes(error))[:3]))) from None
