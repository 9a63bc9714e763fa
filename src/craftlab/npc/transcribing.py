"""Writing the transcript of a run that may be long: ten minutes of 100 actors are 300,000 events."""

import io
from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel

from craftlab.core.records import read_lines, write_atomically
from craftlab.npc.events import ANY_EVENT, EVENTS, FORMAT, Asked, Event, Stepped
from craftlab.npc.scenario import Scenario
from craftlab.npc.transcript import TRANSCRIPT, Transcript, transcribe

_NO_STEPS = '\n "steps": []'


def write_transcript(folder: Path, scenario: Scenario) -> Transcript:
    """The same file as `write_record` makes of `transcribe`, in a third of the memory."""
    transcript = transcribe(scenario, _read_lightly(folder))
    frame = transcript.model_copy(update={"steps": []}).model_dump_json(indent=1)
    before, _, after = frame.partition(_NO_STEPS)
    text = io.BytesIO()
    text.write(f"{before}{_NO_STEPS[:-1]}".encode())
    for number, step in enumerate(transcript.steps):
        text.write(f"{',' * bool(number)}\n{step.model_dump_json(indent=1)}".replace("\n", "\n  ").encode())
    text.write(b"\n " * bool(transcript.steps) + f"]{after}\n".encode())
    write_atomically(folder / TRANSCRIPT, text.getvalue())
    return transcript


def _read_lightly(folder: Path) -> list[Event]:
    """No check reads a prompt, so one stands in for all."""
    events: list[Event] = []
    field_sets: dict[type, set[str]] = {}
    prompt = None
    for event in read_lines(folder / EVENTS, ANY_EVENT, FORMAT):
        records: list[BaseModel] = [event]
        if isinstance(event, Asked):
            event.request = prompt = prompt or event.request
            records += [event.spend, event.spent]
        elif isinstance(event, Stepped):
            seen = event.observation
            records += [seen, seen.status, *seen.actors, *seen.items, *seen.blocks, *seen.heard, *seen.said]
        _share_field_sets(records, field_sets)
        events.append(event)
    return events


def _share_field_sets(records: Iterable[BaseModel], known: dict[type, set[str]]) -> None:
    """Each record has a set of the fields that it was given, which is larger than the record and the same for all."""
    for record in records:
        if (fields := known.setdefault(type(record), record.model_fields_set)) == record.model_fields_set:
            object.__setattr__(record, "__pydantic_fields_set__", fields)
