"""Tries each primitive on a server with two bots. It is an ordinary run, and leaves the usual evidence."""

from pathlib import Path

from craftlab.diagnose.findings import Diagnosis, Finding
from craftlab.npc.loading import load_scenario
from craftlab.npc.run import Plan, Run, run_scenario
from craftlab.server.choice import ServerChoice
from craftlab.server.kept import read_kept

_HERE = Path(__file__).parent


async def check_server(choice: ServerChoice, origin: str | None, out: Path | None) -> tuple[Diagnosis, Run]:
    kept = read_kept()
    may_set_up = choice.kind != "existing" or choice.allow_setup or bool(kept and kept.is_at(choice.server))
    full, plain = [
        await load_scenario(str(_HERE / name), game_version=None, origin=origin)
        for name in ("with_setup.yaml", "without_setup.yaml")
    ]
    run = await run_scenario(Plan(full if may_set_up else plain, choice, out))
    transcript = run.transcript
    if transcript.final.status in ("error", "interrupted"):
        return Diagnosis.of([Finding(name="connection", state="failed", detail=transcript.final.why)]), run
    findings = [Finding(name="connection", state="ok", detail="both bots joined, and stayed to the end")]
    for name in full.checks:
        if name in transcript.categories:
            passed = transcript.categories[name] == "passed"
            findings.append(Finding(name=name, state="ok" if passed else "failed", detail=transcript.reasons[name]))
        else:
            findings.append(Finding(name=name, state="skipped", detail="needs RCON, --allow-setup and --origin"))
    return Diagnosis.of(findings), run
