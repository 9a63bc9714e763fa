"""Which provider drives each actor."""

import contextlib
from collections.abc import Mapping

from craftlab.core.errors import InputError
from craftlab.core.extras import require_extra
from craftlab.npc.models.budget import Budget
from craftlab.npc.models.endpoints import Trust, endpoint_for
from craftlab.npc.models.settings import ModelChoice
from craftlab.npc.providers.base import Provider
from craftlab.npc.providers.scripted import Scripted
from craftlab.npc.scenario import Limits, Scenario


def with_model(scenario: Scenario, model: ModelChoice) -> Scenario:
    """The model drives every actor that has a goal."""
    if not (names := [name for name, role in scenario.actors.items() if role.goal]):
        raise InputError(f"--model drives the actors that have a `goal`, and {scenario.name} has none.")
    cleared = scenario.changed(actors={name: {"model": None} for name in names})
    return cleared.changed(actors={name: {"model": model.model_dump(exclude_unset=True)} for name in names})


def cast(
    scenario: Scenario, given: Mapping[str, Provider], trust: Trust, seed: int, started: contextlib.AsyncExitStack
) -> dict[str, Provider]:
    """Each actor's model, or else its script, unless its provider is `given`."""
    roles = {name: role for name, role in scenario.actors.items() if name not in given}
    providers: dict[str, Provider] = {name: Scripted(role.script) for name, role in roles.items() if role.script}
    if models := {name: role.model for name, role in roles.items() if role.model}:
        endpoints = {choice: endpoint_for(choice, trust) for choice in models.values()}
        if any(endpoint.key for endpoint in endpoints.values()):
            _require_agreed_caps(scenario, trust)
        require_extra("llm")
        from craftlab.npc.models.service import BackOff, Service
        from craftlab.npc.providers.modelled import Modelled

        budget = Budget(scenario.limits, hourly=scenario.until_stopped)
        back_offs = {endpoint.url: BackOff() for endpoint in endpoints.values()}
        services = {choice: Service(choice, at, back_offs[at.url]) for choice, at in endpoints.items()}
        for service in services.values():
            started.push_async_callback(service.close)
        providers |= {name: Modelled(services[choice], budget, seed) for name, choice in models.items()}
    return providers | dict(given)


def _require_agreed_caps(scenario: Scenario, trust: Trust) -> None:
    """Where a key is in use, a file may lower the caps but not raise them."""
    for name in ("calls", "tokens", "cost"):
        if name not in trust.caps and (cap := getattr(scenario.limits, name)) > getattr(Limits(), name):
            raise InputError(f"{scenario.name} raises the cap on {name} to {cap}. To agree, add --max-{name} {cap}.")
