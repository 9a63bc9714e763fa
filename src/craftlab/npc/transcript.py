"""A run's transcript and verdict, computed from its events; and verifying a stored run."""

from importlib.metadata import version
from pathlib import Path
from typing import Literal

from pydantic import JsonValue

from craftlab.core.errors import InputError
from craftlab.core.records import NewerFormatError, Record, read_record
from craftlab.core.sealed import seal_problems
from craftlab.npc.checks.base import Events
from craftlab.npc.checks.conditions import judge
from craftlab.npc.events import Asked, Ended, Retired, Started, Stepped, read_events
from craftlab.npc.models.exchange import Spend
from craftlab.npc.observation import Observation
from craftlab.npc.results import Result
from craftlab.npc.scenario import Limits, Scenario

TRANSCRIPT = "transcript.json"
SCENARIO = "scenario.json"

Verdict = Literal["success", "failed", "error", "interrupted"]


class TranscriptStep(Record):
    actor: str
    observation: Observation
    tool: str
    args: JsonValue
    result: Result
    reflex: str | None = None


class Final(Record):
    status: Verdict
    why: str


class Transcript(Record):
    format: Literal[1] = 1
    probe: str
    bots: list[str]
    personas: dict[str, str]
    categories: dict[str, Literal["passed", "failed"]]
    reasons: dict[str, str]
    """Why each check passed or failed."""
    steps: list[TranscriptStep]
    usage: Spend
    """What models were asked for, in all."""
    limits: Limits
    final: Final


def transcribe(scenario: Scenario, events: Events) -> Transcript:
    judged = {name: judge(conditions, events) for name, conditions in scenario.checks.items()}
    return Transcript(
        probe=scenario.name,
        bots=list(scenario.actors),
        personas={name: role.persona for name, role in scenario.actors.items()},
        categories={name: "passed" if passed else "failed" for name, (passed, _) in judged.items()},
        reasons={name: why for name, (_, why) in judged.items()},
        steps=[TranscriptStep.model_validate(dict(event)) for event in events if isinstance(event, Stepped)],
        usage=sum((event.spend for event in events if isinstance(event, Asked)), Spend()),
        limits=scenario.limits,
        final=conclude(judged, events),
    )


def conclude(judged: dict[str, tuple[bool, str]], events: Events) -> Final:
    ended = next((event for event in reversed(events) if isinstance(event, Ended)), None)
    if ended is None:
        return Final(status="interrupted", why="The events stop without an end: it is still running, or was killed.")
    if ended.reason in ("fault", "interrupted"):
        return Final(status="error" if ended.reason == "fault" else "interrupted", why=ended.detail)
    failed = {name: why for name, (passed, why) in judged.items() if not passed}
    reasons = failed or {name: why for name, (_, why) in judged.items()}
    sentences = [f"{name} {'failed' if failed else 'passed'}: {why}." for name, why in reasons.items()]
    sentences = sentences or ["The scenario has no checks, so nothing was verified."]
    sentences += [f"{e.actor} {e.reason}." for e in events if isinstance(e, Retired) and e.early]
    if lost := sum(isinstance(e, Stepped) and e.result.code == "model_unavailable" for e in events):
        sentences.append(f"A model service's faults cost {lost} of the steps.")
    return Final(status="failed" if failed else "success", why=" ".join([*sentences, ended.detail]).strip())


def read_scenario(folder: Path) -> Scenario:
    return read_record(folder / SCENARIO, Scenario)


class Verification(Record):
    verified: bool
    """The files are as they were sealed, and the transcript follows from the events. A failed run can be verified."""
    problems: list[str]
    status: Verdict | None
    """Recomputed; None if the events cannot be read."""
    categories: dict[str, str]


def verify(folder: Path) -> Verification:
    if not folder.is_dir() or not any((folder / name).exists() for name in (SCENARIO, TRANSCRIPT)):
        raise InputError(f"{folder} is not a run folder: it has no {SCENARIO}.")
    problems: list[str] = []
    recomputed = None
    try:
        problems += seal_problems(folder)
        events = read_events(folder)
        if [event.seq for event in events] != list(range(len(events))):
            problems.append("The events are not numbered in order: some were removed, added or moved.")
        recomputed = transcribe(read_scenario(folder), events)
        if (folder / TRANSCRIPT).exists() or not problems:
            problems += _differences(read_record(folder / TRANSCRIPT, Transcript), recomputed, events)
    except NewerFormatError:
        raise
    except InputError as error:
        problems.append(str(error))
    status, categories = (recomputed.final.status, dict(recomputed.categories)) if recomputed else (None, {})
    return Verification(verified=not problems, problems=problems, status=status, categories=categories)


def _differences(stored: Transcript, recomputed: Transcript, events: Events) -> list[str]:
    problems = []
    if stored.final.status != recomputed.final.status:
        problems.append(f"{TRANSCRIPT} says {stored.final.status}, and the events say {recomputed.final.status}.")
    # Another release may put the reasons differently, so they are compared only with the one that wrote them.
    own = any(isinstance(event, Started) and event.craftlab == version("craftlab") for event in events[:1])
    for part in (
        "probe",
        "bots",
        "personas",
        "categories",
        "steps",
        "usage",
        *(("reasons", "limits", "final") if own else ()),
    ):
        if stored.model_dump(include={part}) != recomputed.model_dump(include={part}):
            problems.append(f'"{part}" in {TRANSCRIPT} does not follow from the events.')
    return problems
