"""One line about each run. A run that cannot be read gets a line that says why."""

import collections
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from craftlab.arena.records import ARENA, ROUNDS, Tally, read_arena, read_rounds
from craftlab.core.errors import InputError
from craftlab.core.records import Record, read_record
from craftlab.dashboard.arena_view import arena_state, title_of
from craftlab.dashboard.folders import LEAGUE, Run, until_changed
from craftlab.learning.league import League
from craftlab.learning.metrics import METRICS, read_metrics
from craftlab.npc.events import EVENTS
from craftlab.npc.transcript import SCENARIO, TRANSCRIPT, Final, read_scenario

_REMEMBERED = 4096


@dataclass(frozen=True)
class Entry:
    run: Run
    title: str
    state: str
    detail: str


class _Outcome(Record):
    """The small part of a transcript."""

    format: Literal[1] = 1
    probe: str
    bots: list[str]
    categories: dict[str, str]
    final: Final


def changed(run: Run) -> datetime:
    """When its main file was last written."""
    main = run.folder / {"arena": ROUNDS, "training": METRICS, "league": LEAGUE, "npc": EVENTS}[run.kind]
    for path in (main, run.folder):
        try:
            return datetime.fromtimestamp(path.lstat().st_mtime, UTC)
        except OSError:
            continue
    return datetime.now(UTC)


def describe(run: Run) -> Entry:
    try:
        return {"arena": _arena, "training": _training, "league": _league, "npc": _npc}[run.kind](run)
    except (InputError, OSError) as error:
        return Entry(run, run.folder.name, "damaged", run.explain(error))


def _arena(run: Run) -> Entry:
    arena, tally = read_arena(run.file(ARENA).parent), _tally(run.file(ROUNDS))
    score = f"{tally.wins:,} won, {tally.losses:,} lost, {tally.draws:,} drawn, {tally.void:,} void"
    return Entry(run, title_of(arena), arena_state(run), score)


@until_changed(_REMEMBERED)
def _tally(rounds: Path) -> Tally:
    return Tally.of(read_rounds(rounds.parent))


def _training(run: Run) -> Entry:
    return Entry(run, run.folder.name, "live" if run.live else "finished", _progress(run.file(METRICS)))


@until_changed(_REMEMBERED)
def _progress(metrics: Path) -> str:
    last = collections.deque(read_metrics(metrics.parent), 1)
    return f"{last[0].update:,} updates, {last[0].steps:,} steps" if last else "No updates yet"


def _league(run: Run) -> Entry:
    league = read_record(run.file(LEAGUE), League)
    detail = f"Champions: {len(league.champions)}, attempts: {len(league.reports)}"
    return Entry(run, f"champion:{league.current} holds the title", "", detail)


def _npc(run: Run) -> Entry:
    live = run.live  # first, so that a run which ends meanwhile is not taken for a killed one
    if not run.file(EVENTS).exists() and not live:
        raise InputError(f"{EVENTS} is missing.")
    if run.file(TRANSCRIPT).exists():
        ended = _outcome(run.file(TRANSCRIPT))
        passed = f"{list(ended.categories.values()).count('passed')} of {len(ended.categories)} checks passed"
        return Entry(run, ended.probe, ended.final.status, f"{', '.join(ended.bots)} · {passed}")
    if live and not run.file(SCENARIO).exists():
        return Entry(run, run.folder.name, "live", "Starting")
    scenario = read_scenario(run.file(SCENARIO).parent)
    return Entry(run, scenario.name, "live" if live else "interrupted", ", ".join(scenario.actors))


@until_changed(_REMEMBERED)
def _outcome(transcript: Path) -> _Outcome:
    return read_record(transcript, _Outcome)
