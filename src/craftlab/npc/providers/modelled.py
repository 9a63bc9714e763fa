"""The provider that asks a language model."""

import asyncio
import collections
import dataclasses
import logging
import zlib

from craftlab.core.errors import SystemFault
from craftlab.npc.actor import Actor
from craftlab.npc.blueprint import Blueprint
from craftlab.npc.events import Asked, Incident
from craftlab.npc.models.budget import Budget, BudgetSpent
from craftlab.npc.models.endpoints import ModelRefused
from craftlab.npc.models.exchange import Reply, Request, Spend
from craftlab.npc.models.prompt import Situation, build_request, size
from craftlab.npc.models.replies import read_call
from craftlab.npc.models.service import Fault, Service
from craftlab.npc.providers.base import Proposal, Provider, Retire
from craftlab.npc.results import Result, transient
from craftlab.npc.scenario import Scenario
from craftlab.npc.tools import allowed_tools
from craftlab.npc.wording import in_words

ATTEMPTS = 4
OUTAGE_SECONDS = 30
"""Between tries, in an endless run whose service is down."""
MAX_INVALID = 3
MAX_UNAVAILABLE = 2
MAX_MARKING_TIME = 3
"""This many waits or looks in a row, with nothing new, count as going idle."""

log = logging.getLogger(__name__)


class Modelled(Provider):
    def __init__(self, service: Service, budget: Budget, seed: int) -> None:
        self._service = service
        self._budget = budget
        self._seed = seed
        self._invalid = self._unavailable = self._marking_time = self._concerns = 0
        self._warned = False

    def on_finish(self, actor: Actor) -> None:
        if actor.stage.scenario.until_stopped:
            actor.rest()
        else:
            super().on_finish(actor)

    async def propose(self, actor: Actor) -> Proposal | None:
        endless = actor.stage.scenario.until_stopped
        if self._invalid >= MAX_INVALID and not endless:
            raise Retire(f"made {MAX_INVALID} invalid calls in a row", early=True)
        if self._unavailable >= MAX_UNAVAILABLE and not endless:
            raise SystemFault(f"{self._service.label} is not available. {actor.last and actor.last.result.message}")
        if self._unavailable >= MAX_UNAVAILABLE:
            await asyncio.sleep(OUTAGE_SECONDS)
        try:
            proposal = await self._ask_until_answered(actor)
        except BudgetSpent as spent:
            actor.stage.close("limit", str(spent))
            return None
        return dataclasses.replace(proposal, on_result=lambda result: self._take_note(actor, result))

    async def _ask_until_answered(self, actor: Actor) -> Proposal:
        for attempt in range(ATTEMPTS):
            try:
                return await self._ask(actor, attempt)
            except Fault as fault:
                if fault.refusal:
                    raise ModelRefused(fault.refusal) from None
                cause = str(fault)
        return Proposal(
            "", {}, "model", transient("model_unavailable", f"The model service failed {ATTEMPTS} times ({cause}).")
        )

    async def _ask(self, actor: Actor, attempt: int) -> Proposal:
        service, events = self._service, actor.stage.log

        def announce(kind: str, detail: str) -> None:
            events.add(Incident(actor=None, kind=kind, detail=detail))

        def record(reply: Reply | None, spend: Spend, error: str | None = None) -> None:
            self._budget.charge(spend)
            exchange = {"request": request, "reply": reply, "error": error, "spend": spend, "spent": self._budget.spent}
            events.add(Asked.model_validate({"actor": actor.name, "model": service.choice.name, **exchange}))

        async with self._budget.call(service.spend(2000, service.choice.max_tokens), announce):
            request = await self._request(actor)  # only now, since an hourly cap may have held this back for long
            seed = zlib.crc32(f"{self._seed} {actor.name} {actor.steps}".encode()) >> 1
            actor.asking = True
            try:
                reply, spend = await service.ask(request, seed, attempt)
            except Fault as fault:
                record(None, fault.spend, f"{fault}: {fault.words}".rstrip(": "))
                raise
            except asyncio.CancelledError:  # the service bills for it all the same
                record(None, service.spend(size(request), 0), "It was abandoned before the answer.")
                raise
            finally:
                actor.asking = False
            record(reply, spend)
        proposal = read_call(reply)
        if proposal.problem and proposal.problem.code == "no_call" and self._invalid:
            service.switch_mode(request.mode)
        return proposal

    async def _request(self, actor: Actor) -> Request:
        scenario, seen = actor.stage.scenario, await actor.observe()
        role = scenario.actors[actor.name]
        # Each turn brings a fresh observation, and an actor in an endless run rests instead of finishing.
        unneeded = {"observe", "finish" if scenario.until_stopped else "", "" if actor.memory.entries() else "recall"}
        allowed = allowed_tools(role.tools, actor.stage.tools).values()
        tools = [t for t in allowed if t.name not in unneeded and (not t.applies or t.applies(actor, seen))]
        dead_ends = actor.dead_ends.current(seen, actor.stage.schedule.now())
        situation = Situation(
            actor.name,
            role.persona,
            role.goal,
            seen,
            tools or list(allowed),
            dead_ends,
            actor.memory.last_failure,
            _blueprints(scenario),
        )
        request = build_request(situation, self._service.mode)
        if not self._warned and not all(text.strip() in request.system for text in (role.persona, role.goal or "")):
            self._warned = True
            log.warning("%s's persona or goal was shortened to keep the prompt under 2,000 tokens.", actor.name)
        return request

    def _take_note(self, actor: Actor, result: Result) -> None:
        self._invalid = self._invalid + 1 if result.status == "invalid" else 0
        self._unavailable = self._unavailable + 1 if result.code == "model_unavailable" else 0
        passive = result.code in ("waited", "observed") and actor.concerns == self._concerns
        self._marking_time, self._concerns = self._marking_time + 1 if passive else 0, actor.concerns
        gave_up = self._invalid >= MAX_INVALID and actor.stage.scenario.until_stopped
        if gave_up or self._marking_time >= MAX_MARKING_TIME or result.code == "conversation_over":
            self._invalid = self._marking_time = 0
            actor.rest()


def _blueprints(scenario: Scenario) -> list[str]:
    def needs(plan: Blueprint) -> str:
        return in_words(collections.Counter(block for block in plan.blocks((0, 0, 0)).values() if block != "air"))

    return [f"{name} ({needs(plan)})" for name, plan in scenario.blueprints.items()]
