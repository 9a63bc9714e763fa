"""The plan of a run, from the options that `npc run` and `mcp` share."""

from pathlib import Path

import typer

from craftlab.cli.models import capped, chosen_models
from craftlab.cli.options import server_choice
from craftlab.cli.telling import storyteller
from craftlab.core.signals import run_interruptibly
from craftlab.npc.casting import with_model
from craftlab.npc.loading import load_scenario
from craftlab.npc.run import Plan


def plan_run(context: typer.Context, *, stderr: bool) -> Plan:
    given, choice, (models, trust) = context.params, server_choice(context), chosen_models(context)
    loading = load_scenario(given["scenario"], game_version=choice.expected_version, origin=given["origin"])
    scenario = capped(run_interruptibly(loading), context)
    if models:
        scenario = with_model(scenario, models[0])
    out, memory = (Path(given[name]) if given[name] else None for name in ("out", "memory"))
    return Plan(scenario, choice, out, given["seed"], storyteller(scenario, stderr=stderr), trust, memory)
