"""Running an evaluation. The run folders are its only state: every figure is recomputed from their events."""

import asyncio
import contextlib
import itertools
import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from craftlab.core.errors import InputError, SystemFault
from craftlab.core.extras import require_extra
from craftlab.core.locks import sole_writer
from craftlab.core.paths import output_folder
from craftlab.core.records import Record, read_record, write_atomically, write_record
from craftlab.core.sealed import CHECKSUMS, is_sealed, seal, seal_problems
from craftlab.npc.casting import with_model
from craftlab.npc.evals.design import Design, design_of
from craftlab.npc.evals.scoring import Row, Score, Trial, as_csv, row_of, score
from craftlab.npc.events import EVENTS, read_events
from craftlab.npc.lockstep import Lockstep
from craftlab.npc.models.endpoints import ModelRefused, Trust, endpoint_for
from craftlab.npc.models.exchange import Spend
from craftlab.npc.models.settings import ModelChoice
from craftlab.npc.run import Plan, run_scenario
from craftlab.npc.scenario import Scenario
from craftlab.npc.transcript import SCENARIO, read_scenario, transcribe
from craftlab.server.choice import ServerChoice

DESIGN = "eval.json"
MAX_SPOILED = 3
"""In a row, for one trial; then the evaluation stops, and can be resumed when the service is well."""

log = logging.getLogger(__name__)


class Summary(Record):
    format: Literal[1] = 1
    results: list[Score]
    spent: Spend
    """By every run, scored or not."""


@dataclass
class Evaluation:
    scenarios: list[Scenario]
    models: list[ModelChoice]
    repeats: int
    seed: int
    server: ServerChoice
    trust: Trust
    _spent: Spend = field(default_factory=Spend, init=False)

    async def run(self, out: Path | None) -> tuple[Summary, Path]:
        """If `out` holds this same evaluation, only what is missing is run."""
        if self.server.kind == "existing":
            raise InputError("Each run of an evaluation needs a fresh server: choose embedded, jar or docker.")
        if self.models or any(scenario.has_models for scenario in self.scenarios):
            require_extra("llm")
        for model in self.models:
            endpoint_for(model, self.trust)
        design = design_of(self.scenarios, self.models, self.repeats, self.seed, self.server.kind)
        casts = [[with_model(scenario, model) for model in self.models] or [scenario] for scenario in self.scenarios]
        folder = (
            out.resolve() if out and (out / DESIGN).exists() else output_folder(out, "evals", self.scenarios[0].name)
        )
        with _opened(folder, design):
            rows: list[Row] = []
            if any(cast[0].has_models for cast in casts):
                most = self.repeats * sum(scenario.limits.cost for cast in casts for scenario in cast)
                log.info("At known prices, the caps on these runs add up to $%g.", most)
            # Models take turns, so that a change in a service over time falls on all of them alike.
            for repeat, (s, cast), (m, label) in itertools.product(
                range(self.repeats), enumerate(casts), enumerate(design.labels())
            ):
                trial = Trial(
                    scenario=cast[m].name,
                    model=label,
                    repeat=repeat,
                    seed=self.seed + repeat,
                    attempt=0,
                    run_dir=f"runs/s{s}-m{m}-r{repeat}",
                )
                try:
                    await self._settle(folder, trial, cast[m], rows)
                finally:
                    write_atomically(folder / "results.csv", as_csv(rows))
            summary = Summary(
                results=[score(name, label, rows) for name in design.scenarios for label in design.labels()],
                spent=self._spent,
            )
            write_record(folder / "summary.json", summary)
        seal(folder)
        return summary, folder

    async def _settle(self, folder: Path, first: Trial, scenario: Scenario, rows: list[Row]) -> None:
        """Add a row for each attempt, up to the one that is scored."""
        spoiled = 0
        for attempt in itertools.count():
            trial = first.model_copy(update={"attempt": attempt, "run_dir": f"{first.run_dir}-a{attempt}"})
            where, run = folder / trial.run_dir, None
            if not where.exists():
                run = await run_scenario(
                    Plan(scenario, self.server, where, trial.seed, trust=self.trust, schedule=Lockstep(trial.seed))
                )
            if not ((where / EVENTS).exists() and (where / SCENARIO).exists()):
                continue  # killed before it began
            if is_sealed(where) and (problems := seal_problems(where)):
                raise InputError(f"{where} cannot be scored: {problems[0]}")
            events = read_events(where)
            transcript = transcribe(read_scenario(where), events)
            rows.append(row := row_of(trial, transcript, events))
            self._spent += transcript.usage
            if run:
                log.info("%s, %s, seed %d: %s", trial.scenario, trial.model, trial.seed, row.outcome)
                spoiled += row.outcome == "spoiled"
                if run.interrupted:
                    raise asyncio.CancelledError
                if isinstance(run.error, ModelRefused | InputError):
                    raise run.error
                if spoiled >= MAX_SPOILED:
                    raise SystemFault(f"{MAX_SPOILED} runs in a row were spoiled by faults. The last: {row.why}")
            if row.outcome in ("passed", "failed"):
                return


@contextlib.contextmanager
def _opened(folder: Path, design: Design) -> Iterator[None]:
    with sole_writer(folder, f"Another evaluation is running in {folder}."):
        if (folder / DESIGN).exists():
            design.require_continues(read_record(folder / DESIGN, Design), folder)
        if is_sealed(folder):
            if problems := seal_problems(folder):
                raise InputError(f"{folder} cannot be continued: {problems[0]}")
            (folder / CHECKSUMS).unlink()
        write_record(folder / DESIGN, design)
        try:
            yield
        except BaseException:
            log.warning("The evaluation is not complete. To resume it, repeat the command with --out %s", folder)
            raise
