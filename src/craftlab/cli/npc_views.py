"""A run, for a person: its story, and its verdict."""

import functools
from collections.abc import Callable
from pathlib import Path

from craftlab.cli.output import show
from craftlab.npc.events import Event, Started
from craftlab.npc.run import Run
from craftlab.npc.scenario import Scenario
from craftlab.npc.story import narrate, spending
from craftlab.npc.transcript import Summary

_TONES = {"speech": "cyan", "aside": "dim", "done": "", "blocked": "yellow", "invalid": "magenta", "transient": "red"}
_VERDICTS = {"success": "bold green", "failed": "bold red", "error": "bold red", "interrupted": "bold yellow"}


def storyteller(scenario: Scenario, *, stderr: bool) -> Callable[[Event], None]:
    width = max(map(len, scenario.people))

    def tell(event: Event) -> None:
        if isinstance(event, Started):
            show((scenario.name, "bold"), f": {scenario.description}" if scenario.description else "", stderr=stderr)
        elif line := narrate(event, scenario.limits):
            stamp, who = (f"{line.seconds:6.1f}s ", "dim"), (f"{line.who:{width}} ", "bold")
            show(stamp, who, (line.words, _TONES[line.tone]), stderr=stderr)

    return tell


def show_verdict(it: Summary, folder: Path, *, stderr: bool = False) -> None:
    final, say = it.final, functools.partial(show, stderr=stderr)
    say((f"{it.probe}: {final.status}", _VERDICTS[final.status]))
    if final.status in ("error", "interrupted") or not it.categories:
        say(f"  {final.why}")
    else:
        for name, state in it.categories.items():
            style = "green" if state == "passed" else "red"
            say((f"  {state} ", style), name, (f": {it.reasons[name]}", "dim" if state == "passed" else ""))
    if it.usage.calls:
        say(f"  spent {spending(it.usage, None)}")
    say(f"  run folder: {folder}")


def summary(run: Run) -> dict[str, object]:
    final = run.summary.final
    return {"status": final.status, "run_dir": run.folder, "categories": run.summary.categories, "why": final.why}
