"""Running an evaluation. The run folders are its only state: every figure is recomputed from their events."""

import asyncio
import contextlib
import itertools
import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from craftlab.core.cluster import Cluster
from craftlab.core.errors import InputError, SystemFault, many
from craftlab.core.extras import require_extra
from craftlab.core.leftovers import clear_partials
from craftlab.core.locks import sole_writer
from craftlab.core.paths import output_folder
from craftlab.core.records import Record, read_record, refuse_newer, write_atomically, write_record
from craftlab.core.sealed import CHECKSUMS, is_sealed, require_unused, seal, seal_problems
from craftlab.npc.casting import with_model
from craftlab.npc.evals.design import Design, design_of
from craftlab.npc.evals.scoring import Row, Score, Trial, as_csv, row_of, score
from craftlab.npc.evals.sending import Playing, play, play_on, sent_note
from craftlab.npc.event_log import EVENTS, read_events
from craftlab.npc.models.endpoints import Trust, endpoint_for
from craftlab.npc.models.exchange import Spend
from craftlab.npc.models.settings import ModelChoice
from craftlab.npc.scenario import Scenario
from craftlab.npc.transcript import SCENARIO, read_scenario, transcribe
from craftlab.server.choice import ServerChoice

DESIGN, SUMMARY = "eval.json", "summary.json"
MAX_SPOILED = 3
"""In a row, for one trial; then the evaluation stops, and can be resumed when the service is well."""
_TABLE_SECONDS = 2  # on a cluster, runs can end faster than the whole table is written

log = logging.getLogger(__name__)


class Summary(Record):
    format: Literal[1] = 1
    results: list[Score]
    spent: Spend
    """By every run, scored or not."""
    lost_runs: int = 0
    """Sent to a cluster and never returned, so what they spent is not known."""


@dataclass
class Evaluation:
    scenarios: list[Scenario]
    models: list[ModelChoice]
    repeats: int
    seed: int
    server: ServerChoice
    trust: Trust
    _spent: dict[str, Spend] = field(default_factory=dict, init=False)
    """By run, so that the sum does not depend on which ended first."""
    _lost: int = field(default=0, init=False)

    async def run(self, out: Path | None, cluster: Cluster | None = None) -> tuple[Summary, Path]:
        """If `out` holds this same evaluation, only what is missing is run."""
        if self.server.kind == "existing":
            raise InputError("Each run of an evaluation needs a fresh server: choose embedded, jar or docker.")
        if cluster and self.server.jar:
            raise InputError("--jar names a file that workers do not have. With --ray, use --game-version.")
        if self.models or any(scenario.has_models for scenario in self.scenarios):
            require_extra("llm")
        for model in self.models:
            endpoint_for(model, self.trust)
        design = design_of(self.scenarios, self.models, self.repeats, self.seed, self.server.kind)
        casts = [[with_model(scenario, model) for model in self.models] or [scenario] for scenario in self.scenarios]
        folder = (
            out.resolve() if out and (out / DESIGN).exists() else output_folder(out, "evals", self.scenarios[0].name)
        )
        with _opened(folder, design) as complete:
            if complete:
                return read_record(folder / SUMMARY, Summary), folder
            if any(cast[0].has_models for cast in casts):
                caps = [scenario.limits for cast in casts for scenario in cast] * self.repeats
                calls, cost = sum(it.calls for it in caps), sum(it.cost for it in caps)
                log.info("These runs' caps add up to %s, and to $%g where prices are known.", many(calls, "call"), cost)
            # Models take turns, so that a change in a service over time falls on all of them alike.
            trials = [
                (
                    Trial(
                        scenario=cast[m].name,
                        model=label,
                        repeat=repeat,
                        seed=self.seed + repeat,
                        attempt=0,
                        run_dir=f"runs/s{s}-m{m}-r{repeat}",
                    ),
                    cast[m],
                )
                for repeat, (s, cast), (m, label) in itertools.product(
                    range(self.repeats), enumerate(casts), enumerate(design.labels())
                )
            ]
            rows = await self._settle_all(folder, trials, cluster)
            summary = Summary(
                results=[score(name, label, rows) for name in design.scenarios for label in design.labels()],
                spent=sum((self._spent[row.run_dir] for row in rows), Spend()),
                lost_runs=self._lost,
            )
            write_record(folder / SUMMARY, summary)
            seal(folder)
        return summary, folder

    async def _settle_all(
        self, folder: Path, trials: list[tuple[Trial, Scenario]], cluster: Cluster | None
    ) -> list[Row]:
        """One at a time here, or one for each of a cluster's cores. The rows are in the trials' order either way."""
        found: list[list[Row]] = [[] for _ in trials]
        waiting, due = zip(trials, found, strict=True), 0.0

        def write_table() -> None:
            nonlocal due
            write_atomically(folder / "results.csv", as_csv([*itertools.chain(*found)]))
            due = time.monotonic() + _TABLE_SECONDS

        async def take_turns() -> None:
            for (trial, scenario), rows in waiting:
                await self._settle(folder, trial, scenario, rows, cluster)
                if time.monotonic() > due:
                    write_table()

        try:
            if cluster is None:
                await take_turns()
            else:
                async with asyncio.TaskGroup() as group:
                    for _ in range(cluster.cores):
                        group.create_task(take_turns())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        finally:
            write_table()
        return [*itertools.chain(*found)]

    async def _settle(
        self, folder: Path, first: Trial, scenario: Scenario, rows: list[Row], cluster: Cluster | None
    ) -> None:
        """Add a row for each attempt that left a folder, up to the one that is scored."""
        spoiled = 0
        for attempt in itertools.count():
            trial = first.model_copy(update={"attempt": attempt, "run_dir": f"{first.run_dir}-a{attempt}"})
            where, ending = folder / trial.run_dir, None
            if not (where.exists() or sent_note(where).exists()):
                if cluster:
                    ending = await play_on(cluster, Playing.of(scenario, self.server, trial.seed, self.trust), where)
                else:
                    ending = await play(scenario, self.server, where, trial.seed, self.trust)
            if (where / EVENTS).exists() and (where / SCENARIO).exists():
                rows.append(self._row(trial, where))
                outcome, why = str(rows[-1].outcome), rows[-1].why
            else:  # killed before it began, or lost on a cluster
                self._lost += sent_note(where).exists()
                outcome, why = "lost", (ending and ending.lost) or ""
            if ending:
                log.info("%s, %s, seed %d: %s", trial.scenario, trial.model, trial.seed, outcome)
                spoiled += outcome not in ("passed", "failed")
                if ending.interrupted and not cluster:
                    raise asyncio.CancelledError
                ending.raise_refusal()
                if spoiled >= MAX_SPOILED:
                    raise SystemFault(f"{MAX_SPOILED} runs in a row were spoiled by faults. The last: {why}")
            if outcome in ("passed", "failed"):
                return

    def _row(self, trial: Trial, where: Path) -> Row:
        if is_sealed(where) and (problems := seal_problems(where)):
            raise InputError(f"{where} cannot be scored: {problems[0]}")
        events = read_events(where)
        transcript = transcribe(read_scenario(where), events)
        self._spent[trial.run_dir] = transcript.usage
        return row_of(trial, transcript, events)


@contextlib.contextmanager
def _opened(folder: Path, design: Design) -> Iterator[bool]:
    """Gives whether it is complete already. Then its seal stays, and nothing may be written."""
    with sole_writer(folder, f"Another evaluation is running in {folder}."):
        refuse_newer(folder / SUMMARY, Summary)
        if stored := read_record(folder / DESIGN, Design) if (folder / DESIGN).exists() else None:
            if is_sealed(folder) and design.repeats == stored.repeats:  # nothing will run, so any release may read it
                design = design.model_copy(update={"prompt_sha256": stored.prompt_sha256, "versions": stored.versions})
            design.require_continues(stored, folder)
        else:
            require_unused(folder)
        if is_sealed(folder):
            if problems := seal_problems(folder):
                raise InputError(f"{folder} cannot be continued: {problems[0]}")
            if design == stored:
                yield True
                return
            (folder / CHECKSUMS).unlink()
        for part in (folder, folder / "runs", *folder.glob("runs/*/"), *folder.glob("runs/*/memory")):
            clear_partials(part)
        write_record(folder / DESIGN, design)
        try:
            yield False
        except BaseException:
            log.warning("The evaluation is not complete. To resume it, repeat the command with --out %s", folder)
            raise
